BEGIN TRANSACTION;
CREATE TABLE alembic_version (
	version_num VARCHAR(32) NOT NULL, 
	CONSTRAINT alembic_version_pkc PRIMARY KEY (version_num)
);
INSERT INTO "alembic_version" VALUES('0001');
CREATE TABLE application_versions (
    version_id TEXT NOT NULL PRIMARY KEY,
    version_name TEXT NOT NULL UNIQUE,
    version_timestamp INTEGER NOT NULL DEFAULT (strftime('%s','now') * 1000),
    created_at INTEGER NOT NULL DEFAULT (strftime('%s','now') * 1000)
, "application_name" TEXT DEFAULT NULL);
CREATE TABLE bookmarks (
	chore TEXT NOT NULL, 
	done_at DOUBLE NOT NULL, 
	CONSTRAINT pk_bookmarks PRIMARY KEY (chore)
);
INSERT INTO "bookmarks" VALUES('deliveries',1.79821537099828028679e+09);
CREATE TABLE check_results (
	repository_id BIGINT NOT NULL, 
	id BIGINT NOT NULL, 
	sha TEXT NOT NULL, 
	app TEXT NOT NULL, 
	workflow TEXT NOT NULL, 
	name TEXT NOT NULL, 
	passed BOOLEAN NOT NULL, 
	started_at DOUBLE NOT NULL, 
	completed_at DOUBLE NOT NULL, 
	url TEXT NOT NULL, 
	branch TEXT, 
	pull INTEGER, 
	built_merge BOOLEAN NOT NULL, 
	log TEXT NOT NULL, 
	CONSTRAINT pk_check_results PRIMARY KEY (repository_id, id), 
	CONSTRAINT fk_check_results_repository_id FOREIGN KEY(repository_id) REFERENCES repositories (id) ON DELETE CASCADE
);
INSERT INTO "check_results" VALUES(9000000000,9000000018,'88fbada76cd69b068e3a658dbf7e63530b3045b3','github-actions','.github/workflows/ci.yml','linux-asan',0,1798215385.0,1798215385.0,'https://github.com/acme/compiler/actions/runs/2298195367/job/9000000018',NULL,104,1,'read');
CREATE TABLE dbos_migrations (version INTEGER NOT NULL PRIMARY KEY);
INSERT INTO "dbos_migrations" VALUES(142);
CREATE TABLE "durable_object_state" (
    "application_name" TEXT NOT NULL,
    "object_name" TEXT NOT NULL,
    "object_id" TEXT NOT NULL,
    "key" TEXT NOT NULL,
    "value" TEXT NOT NULL,
    "serialization" TEXT,
    "updated_at" INTEGER NOT NULL DEFAULT (strftime('%s','now') * 1000),
    PRIMARY KEY ("application_name", "object_name", "object_id", "key")
);
CREATE TABLE "external_objects" (
    "object_key" TEXT NOT NULL,
    "store_id" TEXT NOT NULL,
    "workflow_uuid" TEXT NOT NULL,
    "created_at" INTEGER NOT NULL,
    PRIMARY KEY ("store_id", "object_key")
);
CREATE TABLE installations (
	id BIGINT NOT NULL, 
	paused_until DOUBLE NOT NULL, 
	minute_clock DOUBLE NOT NULL, 
	hour_clock DOUBLE NOT NULL, 
	CONSTRAINT pk_installations PRIMARY KEY (id)
);
INSERT INTO "installations" VALUES(9000000002,0.0,1.79821537099468326567e+09,0.0);
CREATE TABLE issues (
	repository_id BIGINT NOT NULL, 
	number INTEGER NOT NULL, 
	title TEXT NOT NULL, 
	author TEXT NOT NULL, 
	state TEXT NOT NULL, 
	state_reason TEXT, 
	closed_by TEXT, 
	created_at DOUBLE NOT NULL, 
	updated_at DOUBLE NOT NULL, 
	comments_read_at DOUBLE NOT NULL, 
	fix JSON, 
	CONSTRAINT pk_issues PRIMARY KEY (repository_id, number), 
	CONSTRAINT fk_issues_repository_id FOREIGN KEY(repository_id) REFERENCES repositories (id) ON DELETE CASCADE
);
INSERT INTO "issues" VALUES(9000000000,101,'Crash','reporter','open',NULL,NULL,1798215374.0,1798215387.0,1798215374.0,NULL);
INSERT INTO "issues" VALUES(9000000000,102,'Crash','reporter','closed','duplicate',NULL,1798215376.0,1798215391.0,1798215391.0,NULL);
INSERT INTO "issues" VALUES(9000000000,103,'Crash','reporter','open',NULL,NULL,1798215380.0,1798215398.0,1798215380.0,NULL);
CREATE TABLE lessons (
	id INTEGER NOT NULL, 
	repository_id BIGINT NOT NULL, 
	thread INTEGER NOT NULL, 
	origin TEXT NOT NULL, 
	verb TEXT NOT NULL, 
	actor TEXT NOT NULL, 
	url TEXT NOT NULL, 
	given_at DOUBLE NOT NULL, 
	target TEXT, 
	subject TEXT, 
	note TEXT NOT NULL, 
	details JSON NOT NULL, 
	undoes BIGINT, 
	CONSTRAINT pk_lessons PRIMARY KEY (id), 
	CONSTRAINT fk_lessons_repository_id FOREIGN KEY(repository_id) REFERENCES repositories (id) ON DELETE CASCADE
);
INSERT INTO "lessons" VALUES(1,9000000000,102,'command:9000000010-1798215378-57dc33c7f3c3:57dc33c7f3c3:0','duplicate','maintainer','https://github.com/acme/compiler/issues/102#issuecomment-9000000010',1798215378.0,'#101',NULL,'','{"closed": true}',NULL);
INSERT INTO "lessons" VALUES(2,9000000000,104,'command:9000000039-1798215402-7ab9baa09ac6:7ab9baa09ac6:0','known','maintainer','https://github.com/acme/compiler/pull/104#issuecomment-9000000039',1798215402.0,'https://bugs.example/7',NULL,'Use the gold linker.','{}',NULL);
CREATE TABLE links (
	repository_id BIGINT NOT NULL, 
	thread INTEGER NOT NULL, 
	home_id BIGINT NOT NULL, 
	issue TEXT NOT NULL, 
	confidence TEXT NOT NULL, 
	fix TEXT NOT NULL, 
	linked_at DOUBLE NOT NULL, 
	CONSTRAINT pk_links PRIMARY KEY (repository_id, thread, home_id, issue), 
	CONSTRAINT fk_links_repository_id FOREIGN KEY(repository_id) REFERENCES repositories (id) ON DELETE CASCADE
);
INSERT INTO "links" VALUES(9000000000,102,9000000000,'#101','known','',1798215376.0);
INSERT INTO "links" VALUES(9000000000,104,9000000000,'https://bugs.example/7','known','',1798215382.0);
CREATE TABLE notifications (
    message_uuid TEXT NOT NULL DEFAULT (hex(randomblob(16))) PRIMARY KEY,
    destination_uuid TEXT NOT NULL,
    topic TEXT,
    message TEXT NOT NULL,
    created_at_epoch_ms INTEGER NOT NULL DEFAULT (strftime('%s','now') * 1000), "serialization" TEXT DEFAULT NULL, "consumed" BOOLEAN NOT NULL DEFAULT FALSE, consumed_by_function_id INTEGER,
    FOREIGN KEY (destination_uuid) REFERENCES workflow_status(workflow_uuid) 
        ON UPDATE CASCADE ON DELETE CASCADE
);
CREATE TABLE "operation_outputs" (
    workflow_uuid TEXT NOT NULL,
    function_id INTEGER NOT NULL,
    function_name TEXT NOT NULL DEFAULT '',
    output TEXT,
    error TEXT,
    child_workflow_id TEXT,
    started_at_epoch_ms INTEGER,
    completed_at_epoch_ms INTEGER,
    serialization TEXT,
    application_name TEXT DEFAULT NULL,
    retention_timestamp INTEGER NOT NULL DEFAULT (strftime('%s','now') * 1000),
    PRIMARY KEY (workflow_uuid, function_id)
);
CREATE TABLE orders (
	repository_id BIGINT NOT NULL, 
	"key" TEXT NOT NULL, 
	thread INTEGER NOT NULL, 
	source TEXT NOT NULL, 
	comment_id BIGINT NOT NULL, 
	actor TEXT NOT NULL, 
	given_at DOUBLE NOT NULL, 
	digests JSON NOT NULL, 
	outcome TEXT, 
	CONSTRAINT pk_orders PRIMARY KEY (repository_id, "key"), 
	CONSTRAINT fk_orders_repository_id FOREIGN KEY(repository_id) REFERENCES repositories (id) ON DELETE CASCADE
);
INSERT INTO "orders" VALUES(9000000000,'9000000010-1798215378-57dc33c7f3c3',102,'comment',9000000010,'maintainer',1798215378.0,'["57dc33c7f3c3"]','done');
INSERT INTO "orders" VALUES(9000000000,'9000000039-1798215402-7ab9baa09ac6',104,'comment',9000000039,'maintainer',1798215402.0,'["7ab9baa09ac6"]','done');
CREATE TABLE parked_jobs (
	id INTEGER NOT NULL, 
	job JSON NOT NULL, 
	error TEXT NOT NULL, 
	parked_at DOUBLE NOT NULL, 
	CONSTRAINT pk_parked_jobs PRIMARY KEY (id)
);
CREATE TABLE postings (
	repository_id BIGINT NOT NULL, 
	"key" BIGINT NOT NULL, 
	seen_at DOUBLE NOT NULL, 
	sighting_id BIGINT NOT NULL, 
	context BIGINT NOT NULL, 
	CONSTRAINT pk_postings PRIMARY KEY (repository_id, "key", seen_at, sighting_id), 
	CONSTRAINT fk_postings_sighting_id FOREIGN KEY(sighting_id) REFERENCES sightings (id) ON DELETE CASCADE
)
 WITHOUT ROWID

;
INSERT INTO "postings" VALUES(9000000000,-8955237461404884728,1798215374.0,1,-3669879743198176621);
INSERT INTO "postings" VALUES(9000000000,-8955237461404884728,1798215376.0,2,5327848735312019392);
INSERT INTO "postings" VALUES(9000000000,-8955237461404884728,1798215380.0,3,-4156939300824026707);
INSERT INTO "postings" VALUES(9000000000,-8955237461404884728,1798215402.0,5,-4989447676706668837);
INSERT INTO "postings" VALUES(9000000000,-7856999849942845544,1798215374.0,1,-3669879743198176621);
INSERT INTO "postings" VALUES(9000000000,-7190339210258901011,1798215374.0,1,-3669879743198176621);
INSERT INTO "postings" VALUES(9000000000,-6721731092840838764,1798215380.0,3,-4156939300824026707);
INSERT INTO "postings" VALUES(9000000000,-5590274251923323749,1798215374.0,1,0);
INSERT INTO "postings" VALUES(9000000000,-3329020620712632864,1798215374.0,1,0);
INSERT INTO "postings" VALUES(9000000000,-2714701198545699340,1798215376.0,2,0);
INSERT INTO "postings" VALUES(9000000000,-2525060547723998849,1798215374.0,1,-3669879743198176621);
INSERT INTO "postings" VALUES(9000000000,-1926988600464928233,1798215376.0,2,5327848735312019392);
INSERT INTO "postings" VALUES(9000000000,-1328018231288566650,1798215376.0,2,5327848735312019392);
INSERT INTO "postings" VALUES(9000000000,3374950492005964162,1798215402.0,5,0);
INSERT INTO "postings" VALUES(9000000000,4123070561691301294,1798215402.0,5,-4989447676706668837);
INSERT INTO "postings" VALUES(9000000000,4506728647576187594,1798215380.0,3,-4156939300824026707);
INSERT INTO "postings" VALUES(9000000000,6181836001345810018,1798215380.0,3,0);
INSERT INTO "postings" VALUES(9000000000,6940045090683302297,1798215402.0,5,-4989447676706668837);
INSERT INTO "postings" VALUES(9000000000,7834433766859231835,1798215376.0,2,0);
INSERT INTO "postings" VALUES(9000000000,7913475977775566914,1798215380.0,3,0);
INSERT INTO "postings" VALUES(9000000000,8059111366684618915,1798215402.0,5,0);
INSERT INTO "postings" VALUES(9000000000,8805871991052809521,1798215374.0,1,0);
CREATE TABLE pulls (
	repository_id BIGINT NOT NULL, 
	number INTEGER NOT NULL, 
	author TEXT NOT NULL, 
	from_fork BOOLEAN NOT NULL, 
	is_open BOOLEAN NOT NULL, 
	head TEXT NOT NULL, 
	base TEXT NOT NULL, 
	base_branch TEXT NOT NULL, 
	CONSTRAINT pk_pulls PRIMARY KEY (repository_id, number), 
	CONSTRAINT fk_pulls_repository_id FOREIGN KEY(repository_id) REFERENCES repositories (id) ON DELETE CASCADE
);
INSERT INTO "pulls" VALUES(9000000000,104,'contributor',0,1,'88fbada76cd69b068e3a658dbf7e63530b3045b3','abd505421ff7e9b240635cda2e2a37dcdc6d407d','main');
CREATE TABLE queues (
    queue_id TEXT PRIMARY KEY DEFAULT (hex(randomblob(16))),
    name TEXT NOT NULL UNIQUE,
    concurrency INTEGER,
    worker_concurrency INTEGER,
    rate_limit_max INTEGER,
    rate_limit_period_sec REAL,
    priority_enabled BOOLEAN NOT NULL DEFAULT FALSE,
    partition_queue BOOLEAN NOT NULL DEFAULT FALSE,
    polling_interval_sec REAL NOT NULL DEFAULT 1.0,
    created_at INTEGER NOT NULL DEFAULT (strftime('%s','now') * 1000),
    updated_at INTEGER NOT NULL DEFAULT (strftime('%s','now') * 1000)
, "application_name" TEXT DEFAULT NULL, "partition_concurrency" INTEGER DEFAULT NULL, "partition_worker_concurrency" INTEGER DEFAULT NULL, "partition_rate_limit_max" INTEGER DEFAULT NULL, "partition_rate_limit_period_sec" REAL DEFAULT NULL);
CREATE TABLE repositories (
	id BIGINT NOT NULL, 
	name TEXT NOT NULL, 
	private BOOLEAN NOT NULL, 
	html_url TEXT NOT NULL, 
	default_branch TEXT NOT NULL, 
	installation BIGINT, 
	first_heard_at DOUBLE, 
	config TEXT, 
	config_error TEXT, 
	config_revision TEXT, 
	cursors JSON NOT NULL, 
	history_read BOOLEAN NOT NULL, 
	reading TEXT, 
	CONSTRAINT pk_repositories PRIMARY KEY (id)
);
INSERT INTO "repositories" VALUES(9000000000,'acme/compiler',0,'https://github.com/acme/compiler','main',9000000002,1.79821536992743039127e+09,'{"frames":{"exclude":["acme::util::*"]}}',NULL,'b44e919d55f0a92c','{"issues": {"since": 1798215402.0, "next_page": null}, "issues/comments": {"since": 1798215405.0, "next_page": null}}',1,'1.1.290cf8a9');
CREATE TABLE reverts (
	repository_id BIGINT NOT NULL, 
	change TEXT NOT NULL, 
	CONSTRAINT pk_reverts PRIMARY KEY (repository_id, change), 
	CONSTRAINT fk_reverts_repository_id FOREIGN KEY(repository_id) REFERENCES repositories (id) ON DELETE CASCADE
);
CREATE TABLE sightings (
	id INTEGER NOT NULL PRIMARY KEY AUTOINCREMENT, 
	repository_id BIGINT NOT NULL, 
	source TEXT NOT NULL, 
	ordinal INTEGER NOT NULL, 
	thread BIGINT, 
	example_of TEXT, 
	url TEXT NOT NULL, 
	seen_at DOUBLE NOT NULL, 
	signature TEXT NOT NULL, 
	failure TEXT NOT NULL, 
	CONSTRAINT uq_sightings_repository_id_source_ordinal UNIQUE (repository_id, source, ordinal)
);
INSERT INTO "sightings" VALUES(1,9000000000,'body:101',0,101,'#101','https://github.com/acme/compiler/issues/101',1798215374.0,'v1:e9eaff3c8a829204','{"tool":"assert","kind":"assertion","message":"isa<To>(Val) && \"cast<Ty>() argument of incompatible type!\"","stacks":[{"role":"crash","frames":[{"function":"llvm::sys::PrintStackTrace(llvm::raw_ostream&, int)","file":"/home/dev/compiler/llvm/lib/Support/Unix/Signals.inc","line":723},{"function":"SignalHandler(int)","file":"/home/dev/compiler/llvm/lib/Support/Unix/Signals.inc","line":413},{"function":"raise","file":"/home/dev/compiler/signal/raise.c","line":27},{"function":"abort","file":"/home/dev/compiler/stdlib/abort.c","line":81},{"function":"decltype(auto) llvm::cast<mlir::RankedTensorType, mlir::Type>(mlir::Type const&)","file":"/home/dev/compiler/llvm/include/llvm/Support/Casting.h","line":566},{"function":"acme::shrinkTensor(mlir::Operation*, mlir::OpBuilder&)","file":"/home/dev/compiler/lib/Transforms/FoldPaddingPass.cpp","line":88},{"function":"acme::FoldPaddingPass::visit(mlir::Operation*)","file":"/home/dev/compiler/lib/Transforms/FoldPaddingPass.cpp","line":140},{"function":"acme::FoldPaddingPass::runOnOperation()","file":"/home/dev/compiler/lib/Transforms/FoldPaddingPass.cpp","line":171},{"function":"mlir::detail::OpToOpPassAdaptor::run(mlir::Pass*, mlir::Operation*)","file":"/home/dev/compiler/mlir/lib/Pass/Pass.cpp","line":532},{"function":"mlir::PassManager::run(mlir::Operation*)","file":"/home/dev/compiler/mlir/lib/Pass/Pass.cpp","line":885},{"function":"main","file":"/home/dev/compiler/tools/acme-opt.cpp","line":31}]}],"position":{"function":"decltype(auto) llvm::cast(const From&) [with To = mlir::RankedTensorType; From = mlir::Type]","file":"/home/dev/compiler/llvm/include/llvm/Support/Casting.h","line":566},"pass_name":"FoldPaddingPass","line":15,"excerpt":"/home/dev/compiler/llvm/include/llvm/Support/Casting.h:566: decltype(auto) llvm::cast(const From&) [with To = mlir::RankedTensorType; From = mlir::Type]: Assertion `isa<To>(Val) && \"cast<Ty>() argument of incompatible type!\"'' failed.\nStack dump:\n #0 0x000055d0c0de0000 llvm::sys::PrintStackTrace(llvm::raw_ostream&, int) /home/dev/compiler/llvm/lib/Support/Unix/Signals.inc:723:9\n #1 0x000055d0c0de03d1 SignalHandler(int) /home/dev/compiler/llvm/lib/Support/Unix/Signals.inc:413:9\n #2 0x000055d0c0de07a2 raise /home/dev/compiler/signal/raise.c:27:9\n #3 0x000055d0c0de0b73 abort /home/dev/compiler/stdlib/abort.c:81:9\n #4 0x000055d0c0de0f44 decltype(auto) llvm::cast<mlir::RankedTensorType, mlir::Type>(mlir::Type const&) /home/dev/compiler/llvm/include/llvm/Support/Casting.h:566:9\n #5 0x000055d0c0de1315 acme::shrinkTensor(mlir::Operation*, mlir::OpBuilder&) /home/dev/compiler/lib/Transforms/FoldPaddingPass.cpp:88:9\n #6 0x000055d0c0de16e6 acme::FoldPaddingPass::visit(mlir::Operation*) /home/dev/compiler/lib/Transforms/FoldPaddingPass.cpp:140:9\n #7 0x000055d0c0de1ab7 acme::FoldPaddingPass::runOnOperation() /home/dev/compiler/lib/Transforms/FoldPaddingPass.cpp:171:9\n #8 0x000055d0c0de1e88 mlir::detail::OpToOpPassAdaptor::run(mlir::Pass*, mlir::Operation*) /home/dev/compiler/mlir/lib/Pass/Pass.cpp:532:9\n #9 0x000055d0c0de2259 mlir::PassManager::run(mlir::Operation*) /home/dev/compiler/mlir/lib/Pass/Pass.cpp:885:9\n#10 0x000055d0c0de262a main /home/dev/compiler/tools/acme-opt.cpp:31:9"}');
INSERT INTO "sightings" VALUES(2,9000000000,'body:102',0,102,'#102','https://github.com/acme/compiler/issues/102',1798215376.0,'v1:b33fc095a3a03e7a','{"tool":"asan","kind":"heap-buffer-overflow","message":"READ of size 4","stacks":[{"role":"crash","frames":[{"function":"acme::decodeHeader(acme::Buffer const&)","file":"/src/compiler/lib/Bytecode/Reader.cpp","line":52},{"function":"acme::decodeHeaderSection(acme::Buffer const&)","file":"/src/compiler/lib/Bytecode/Reader.cpp","line":210},{"function":"main","file":"/src/compiler/tools/acme-opt.cpp","line":31}]}],"line":16,"excerpt":"==4100==ERROR: AddressSanitizer: heap-buffer-overflow on address 0x602000000000 at pc 0x55e1 bp 0x7ff1 sp 0x7ff2\nREAD of size 4 at 0x602000000000 thread T0\n    #0 0x55e1a000 in acme::decodeHeader(acme::Buffer const&) /src/compiler/lib/Bytecode/Reader.cpp:52:10\n    #1 0x55e1b000 in acme::decodeHeaderSection(acme::Buffer const&) /src/compiler/lib/Bytecode/Reader.cpp:210:3\n    #2 0x55e1c000 in main /src/compiler/tools/acme-opt.cpp:31:5\n\nSUMMARY: AddressSanitizer: heap-buffer-overflow /src/compiler/lib/Bytecode/Reader.cpp:52:10 in acme::decodeHeader(acme::Buffer const&)"}');
INSERT INTO "sightings" VALUES(3,9000000000,'body:103',0,103,'#103','https://github.com/acme/compiler/issues/103',1798215380.0,'v1:d46632adc8141b40','{"tool":"asan","kind":"heap-buffer-overflow","message":"READ of size 4","stacks":[{"role":"crash","frames":[{"function":"acme::emitFooter(acme::Buffer const&)","file":"/src/compiler/lib/Bytecode/Reader.cpp","line":8135},{"function":"acme::emitFooterSection(acme::Buffer const&)","file":"/src/compiler/lib/Bytecode/Reader.cpp","line":8293},{"function":"main","file":"/src/compiler/tools/acme-opt.cpp","line":31}]}],"line":5,"excerpt":"==4100==ERROR: AddressSanitizer: heap-buffer-overflow on address 0x602000000000 at pc 0x55e1 bp 0x7ff1 sp 0x7ff2\nREAD of size 4 at 0x602000000000 thread T0\n    #0 0x55e1a000 in acme::emitFooter(acme::Buffer const&) /src/compiler/lib/Bytecode/Reader.cpp:8135:10\n    #1 0x55e1b000 in acme::emitFooterSection(acme::Buffer const&) /src/compiler/lib/Bytecode/Reader.cpp:8293:3\n    #2 0x55e1c000 in main /src/compiler/tools/acme-opt.cpp:31:5\n\nSUMMARY: AddressSanitizer: heap-buffer-overflow /src/compiler/lib/Bytecode/Reader.cpp:8135:10 in acme::emitFooter(acme::Buffer const&)"}');
INSERT INTO "sightings" VALUES(4,9000000000,'check:9000000018',0,NULL,NULL,'https://github.com/acme/compiler/actions/runs/2298195367/job/9000000018',1798215385.0,'v1:7c58c19df3912056','{"tool":"asan","kind":"heap-buffer-overflow","message":"READ of size 4","stacks":[{"role":"crash","frames":[{"function":"acme::resolveSymbols(acme::Buffer const&)","file":"/src/compiler/lib/Bytecode/Reader.cpp","line":4161},{"function":"acme::resolveSymbolsSection(acme::Buffer const&)","file":"/src/compiler/lib/Bytecode/Reader.cpp","line":4319},{"function":"main","file":"/src/compiler/tools/acme-opt.cpp","line":31}]}],"line":4,"excerpt":"==4100==ERROR: AddressSanitizer: heap-buffer-overflow on address 0x602000000000 at pc 0x55e1 bp 0x7ff1 sp 0x7ff2\nREAD of size 4 at 0x602000000000 thread T0\n    #0 0x55e1a000 in acme::resolveSymbols(acme::Buffer const&) /src/compiler/lib/Bytecode/Reader.cpp:4161:10\n    #1 0x55e1b000 in acme::resolveSymbolsSection(acme::Buffer const&) /src/compiler/lib/Bytecode/Reader.cpp:4319:3\n    #2 0x55e1c000 in main /src/compiler/tools/acme-opt.cpp:31:5\n\nSUMMARY: AddressSanitizer: heap-buffer-overflow /src/compiler/lib/Bytecode/Reader.cpp:4161:10 in acme::resolveSymbols(acme::Buffer const&)"}');
INSERT INTO "sightings" VALUES(5,9000000000,'lesson:2',0,NULL,'https://bugs.example/7','https://github.com/acme/compiler/pull/104#issuecomment-9000000039',1798215402.0,'v1:7c58c19df3912056','{"tool":"asan","kind":"heap-buffer-overflow","message":"READ of size 4","stacks":[{"role":"crash","frames":[{"function":"acme::resolveSymbols(acme::Buffer const&)","file":"/src/compiler/lib/Bytecode/Reader.cpp","line":4161},{"function":"acme::resolveSymbolsSection(acme::Buffer const&)","file":"/src/compiler/lib/Bytecode/Reader.cpp","line":4319},{"function":"main","file":"/src/compiler/tools/acme-opt.cpp","line":31}]}],"line":4,"excerpt":"==4100==ERROR: AddressSanitizer: heap-buffer-overflow on address 0x602000000000 at pc 0x55e1 bp 0x7ff1 sp 0x7ff2\nREAD of size 4 at 0x602000000000 thread T0\n    #0 0x55e1a000 in acme::resolveSymbols(acme::Buffer const&) /src/compiler/lib/Bytecode/Reader.cpp:4161:10\n    #1 0x55e1b000 in acme::resolveSymbolsSection(acme::Buffer const&) /src/compiler/lib/Bytecode/Reader.cpp:4319:3\n    #2 0x55e1c000 in main /src/compiler/tools/acme-opt.cpp:31:5\n\nSUMMARY: AddressSanitizer: heap-buffer-overflow /src/compiler/lib/Bytecode/Reader.cpp:4161:10 in acme::resolveSymbols(acme::Buffer const&)"}');
CREATE TABLE streams (
    workflow_uuid TEXT NOT NULL,
    key TEXT NOT NULL,
    value TEXT NOT NULL,
    "offset" INTEGER NOT NULL, function_id INTEGER NOT NULL DEFAULT 0, "serialization" TEXT DEFAULT NULL,
    PRIMARY KEY (workflow_uuid, key, "offset"),
    FOREIGN KEY (workflow_uuid) REFERENCES workflow_status(workflow_uuid) 
        ON UPDATE CASCADE ON DELETE CASCADE
);
CREATE TABLE threads (
	repository_id BIGINT NOT NULL, 
	number INTEGER NOT NULL, 
	asked INTEGER NOT NULL, 
	answered INTEGER NOT NULL, 
	reply_id BIGINT, 
	invited BOOLEAN NOT NULL, 
	provisional BOOLEAN NOT NULL, 
	requested JSON NOT NULL, 
	checks JSON NOT NULL, 
	awaits_base BOOLEAN NOT NULL, 
	annotated TEXT, 
	CONSTRAINT pk_threads PRIMARY KEY (repository_id, number), 
	CONSTRAINT fk_threads_repository_id FOREIGN KEY(repository_id) REFERENCES repositories (id) ON DELETE CASCADE
);
INSERT INTO "threads" VALUES(9000000000,101,1,1,NULL,0,0,'[]','[]',0,NULL);
INSERT INTO "threads" VALUES(9000000000,102,3,3,NULL,0,0,'[]','[]',0,NULL);
INSERT INTO "threads" VALUES(9000000000,103,1,1,9000000027,0,0,'["command", "input", "version"]','[]',0,NULL);
INSERT INTO "threads" VALUES(9000000000,104,3,3,9000000037,0,0,'[]','[9000000018]',1,NULL);
CREATE TABLE upstreams (
	repository_id BIGINT NOT NULL, 
	upstream_id BIGINT NOT NULL, 
	submodule TEXT, 
	CONSTRAINT pk_upstreams PRIMARY KEY (repository_id, upstream_id), 
	CONSTRAINT fk_upstreams_repository_id FOREIGN KEY(repository_id) REFERENCES repositories (id) ON DELETE CASCADE, 
	CONSTRAINT fk_upstreams_upstream_id FOREIGN KEY(upstream_id) REFERENCES repositories (id) ON DELETE CASCADE
);
CREATE TABLE workflow_events (
    workflow_uuid TEXT NOT NULL,
    key TEXT NOT NULL,
    value TEXT NOT NULL, "serialization" TEXT DEFAULT NULL,
    PRIMARY KEY (workflow_uuid, key),
    FOREIGN KEY (workflow_uuid) REFERENCES workflow_status(workflow_uuid) 
        ON UPDATE CASCADE ON DELETE CASCADE
);
CREATE TABLE workflow_events_history (
    workflow_uuid TEXT NOT NULL,
    function_id INTEGER NOT NULL,
    key TEXT NOT NULL,
    value TEXT NOT NULL, "serialization" TEXT DEFAULT NULL,
    PRIMARY KEY (workflow_uuid, function_id, key),
    FOREIGN KEY (workflow_uuid) REFERENCES workflow_status(workflow_uuid)
        ON UPDATE CASCADE ON DELETE CASCADE
);
CREATE TABLE workflow_input (
    workflow_uuid TEXT NOT NULL PRIMARY KEY,
    inputs TEXT,
    retention_timestamp INTEGER NOT NULL DEFAULT (strftime('%s','now') * 1000)
);
INSERT INTO "workflow_input" VALUES('6e520ef9-a6d6-463b-b514-63f64912be92','{"namedArgs":{},"positionalArgs":[{"kind":"ingest","queue":"events","lane":"9000000002","args":{"name":"issues","action":"opened","at":1798215371.031051,"installation":9000000002,"repository":{"id":9000000000,"full_name":"acme/compiler","private":false,"html_url":"https://github.com/acme/compiler"},"sender":"reporter","number":105},"delivery":"651776fd-1350-437f-bcee-f3a5e5c30b58","failures":0,"deferrals":0,"recurs":false}]}',1798215371000);
INSERT INTO "workflow_input" VALUES('c06830a7-502c-4925-8909-e0965d42b6c2','{"namedArgs":{},"positionalArgs":[{"kind":"configure","queue":"threads","lane":"config:9000000000","args":{"repository":9000000000},"delivery":"recorded","failures":0,"deferrals":0,"recurs":false}]}',1798215371000);
INSERT INTO "workflow_input" VALUES('c7c1d416-4a11-43cf-97f2-465c5e26a3c6','{"namedArgs":{},"positionalArgs":[{"kind":"backfill","queue":"background","lane":"registry:9000000000","args":{"repository":9000000000},"delivery":"recorded","failures":0,"deferrals":0,"recurs":false}]}',1798215371000);
INSERT INTO "workflow_input" VALUES('5e06fbbf-e360-40df-a64f-2ee9736a31ae','{"namedArgs":{},"positionalArgs":[{"kind":"reconcile","queue":"threads","lane":"9000000002:0","args":{"repository":9000000000,"number":104,"ticket":3},"delivery":"recorded","failures":0,"deferrals":0,"recurs":false}]}',1798215371000);
INSERT INTO "workflow_input" VALUES('19e0004c-9835-4ea5-8372-33611a860ed9','{"namedArgs":{},"positionalArgs":[{"kind":"read-log","queue":"logs","lane":"9000000002","args":{"repository":9000000000,"check":9000000018,"pulls":[]},"delivery":"recorded","failures":0,"deferrals":0,"recurs":false}]}',1798215371000);
INSERT INTO "workflow_input" VALUES('ce5bba42-9444-4908-abba-484242d2a637','{"namedArgs":{},"positionalArgs":[{"kind":"reread","queue":"background","lane":"registry:9000000000","args":{"repository":9000000000,"reading":"1.1.290cf8a9","after":0},"delivery":"recorded","failures":0,"deferrals":0,"recurs":false}]}',1798215371000);
INSERT INTO "workflow_input" VALUES('6eb62e38-a3e4-4935-ad97-999d08c94d38','{"namedArgs":{},"positionalArgs":[{"kind":"recover-deliveries","queue":"background","lane":"recover-deliveries","args":{},"delivery":"recorded","failures":0,"deferrals":0,"recurs":true}]}',1798215371000);
INSERT INTO "workflow_input" VALUES('ecb4c6e0-8168-45c2-9e4a-db92b0b6dd1a','{"namedArgs":{},"positionalArgs":[{"kind":"poll-upstreams","queue":"background","lane":"poll-upstreams","args":{},"delivery":"recorded","failures":0,"deferrals":0,"recurs":true}]}',1798215371000);
INSERT INTO "workflow_input" VALUES('ecb49158-45f7-4f05-ba66-a0ca18e29fde','{"namedArgs":{},"positionalArgs":[{"kind":"tidy","queue":"background","lane":"tidy","args":{},"delivery":"recorded","failures":0,"deferrals":0,"recurs":true}]}',1798215371000);
INSERT INTO "workflow_input" VALUES('1cb13990-ec47-42fb-8c88-602bac90ac84','{"namedArgs":{},"positionalArgs":[{"kind":"resync","queue":"background","lane":"installation:9000000002","args":{"installation":9000000002,"at":1798215371.0038333},"delivery":"recorded","failures":0,"deferrals":0,"recurs":true}]}',1798215371000);
CREATE TABLE workflow_output (
    workflow_uuid TEXT NOT NULL PRIMARY KEY,
    output TEXT,
    error TEXT,
    retention_timestamp INTEGER NOT NULL DEFAULT (strftime('%s','now') * 1000)
);
CREATE TABLE workflow_schedules (
    schedule_id TEXT PRIMARY KEY,
    schedule_name TEXT NOT NULL UNIQUE,
    workflow_name TEXT NOT NULL,
    workflow_class_name TEXT,
    schedule TEXT NOT NULL,
    status TEXT NOT NULL DEFAULT 'ACTIVE',
    context TEXT NOT NULL
, "last_fired_at" TEXT DEFAULT NULL, "automatic_backfill" BOOLEAN NOT NULL DEFAULT FALSE, "cron_timezone" TEXT DEFAULT NULL, "queue_name" TEXT DEFAULT NULL, "application_name" TEXT DEFAULT NULL, "object_name" TEXT DEFAULT NULL, "object_id" TEXT DEFAULT NULL, "queue_partition_key" TEXT DEFAULT NULL);
CREATE TABLE workflow_status (
    workflow_uuid TEXT PRIMARY KEY,
    status TEXT,
    name TEXT,
    authenticated_user TEXT,
    assumed_role TEXT,
    authenticated_roles TEXT,
    request TEXT,
    output TEXT,
    error TEXT,
    executor_id TEXT,
    created_at INTEGER NOT NULL DEFAULT (strftime('%s','now') * 1000),
    updated_at INTEGER NOT NULL DEFAULT (strftime('%s','now') * 1000),
    application_version TEXT,
    application_id TEXT,
    class_name TEXT DEFAULT NULL,
    config_name TEXT DEFAULT NULL,
    recovery_attempts INTEGER DEFAULT 0,
    queue_name TEXT,
    workflow_timeout_ms INTEGER,
    workflow_deadline_epoch_ms INTEGER,
    inputs TEXT,
    started_at_epoch_ms INTEGER,
    deduplication_id TEXT,
    priority INTEGER NOT NULL DEFAULT 0
, queue_partition_key TEXT, forked_from TEXT, "owner_xid" TEXT DEFAULT NULL, "parent_workflow_id" TEXT DEFAULT NULL, "serialization" TEXT DEFAULT NULL, "delay_until_epoch_ms" BIGINT DEFAULT NULL, "was_forked_from" BOOLEAN NOT NULL DEFAULT FALSE, "rate_limited" BOOLEAN NOT NULL DEFAULT FALSE, "completed_at" BIGINT, "attributes" TEXT, "schedule_name" TEXT, "debounce_deadline_epoch_ms" BIGINT DEFAULT NULL, "is_debounced" BOOLEAN NOT NULL DEFAULT FALSE, "application_name" TEXT DEFAULT NULL, "creator_xid" TEXT DEFAULT NULL, "suspend_key" TEXT DEFAULT NULL, "archive_pending" BOOLEAN DEFAULT NULL, "result_waiter_ids" TEXT DEFAULT NULL, "object_name" TEXT DEFAULT NULL, "object_id" TEXT DEFAULT NULL);
INSERT INTO "workflow_status" VALUES('6e520ef9-a6d6-463b-b514-63f64912be92','ENQUEUED','job',NULL,NULL,NULL,NULL,NULL,NULL,NULL,1798215371000,1798215371000,'1',NULL,NULL,NULL,0,'events',NULL,NULL,NULL,NULL,NULL,0,'9000000002',NULL,NULL,NULL,'portable_json',NULL,0,0,NULL,'null',NULL,NULL,0,'dejacrash','7d9690ca-f773-4c0c-bc67-7d6b1a8c95a2',NULL,NULL,NULL,NULL,NULL);
INSERT INTO "workflow_status" VALUES('c06830a7-502c-4925-8909-e0965d42b6c2','ENQUEUED','job',NULL,NULL,NULL,NULL,NULL,NULL,NULL,1798215371000,1798215371000,'1',NULL,NULL,NULL,0,'threads',NULL,NULL,NULL,NULL,NULL,0,'config:9000000000',NULL,NULL,NULL,'portable_json',NULL,0,0,NULL,'null',NULL,NULL,0,'dejacrash','831d83c0-93d5-4c5d-8407-f02608e5daaa',NULL,NULL,NULL,NULL,NULL);
INSERT INTO "workflow_status" VALUES('c7c1d416-4a11-43cf-97f2-465c5e26a3c6','ENQUEUED','job',NULL,NULL,NULL,NULL,NULL,NULL,NULL,1798215371000,1798215371000,'1',NULL,NULL,NULL,0,'background',NULL,NULL,NULL,NULL,NULL,0,'registry:9000000000',NULL,NULL,NULL,'portable_json',NULL,0,0,NULL,'null',NULL,NULL,0,'dejacrash','50f9a0f8-96d0-40b5-8c2f-243b8a0cd918',NULL,NULL,NULL,NULL,NULL);
INSERT INTO "workflow_status" VALUES('5e06fbbf-e360-40df-a64f-2ee9736a31ae','ENQUEUED','job',NULL,NULL,NULL,NULL,NULL,NULL,NULL,1798215371000,1798215371000,'1',NULL,NULL,NULL,0,'threads',NULL,NULL,NULL,NULL,NULL,0,'9000000002:0',NULL,NULL,NULL,'portable_json',NULL,0,0,NULL,'null',NULL,NULL,0,'dejacrash','4b506cd3-dc05-443a-b29e-0df0471997d5',NULL,NULL,NULL,NULL,NULL);
INSERT INTO "workflow_status" VALUES('19e0004c-9835-4ea5-8372-33611a860ed9','ENQUEUED','job',NULL,NULL,NULL,NULL,NULL,NULL,NULL,1798215371000,1798215371000,'1',NULL,NULL,NULL,0,'logs',NULL,NULL,NULL,NULL,NULL,0,'9000000002',NULL,NULL,NULL,'portable_json',NULL,0,0,NULL,'null',NULL,NULL,0,'dejacrash','f825057f-6383-456b-9766-49e2e2ff08fc',NULL,NULL,NULL,NULL,NULL);
INSERT INTO "workflow_status" VALUES('ce5bba42-9444-4908-abba-484242d2a637','ENQUEUED','job',NULL,NULL,NULL,NULL,NULL,NULL,NULL,1798215371000,1798215371000,'1',NULL,NULL,NULL,0,'background',NULL,NULL,NULL,NULL,NULL,0,'registry:9000000000',NULL,NULL,NULL,'portable_json',NULL,0,0,NULL,'null',NULL,NULL,0,'dejacrash','83c27f82-4cfe-42cb-99ff-3ce67f31cdc0',NULL,NULL,NULL,NULL,NULL);
INSERT INTO "workflow_status" VALUES('6eb62e38-a3e4-4935-ad97-999d08c94d38','ENQUEUED','job',NULL,NULL,NULL,NULL,NULL,NULL,NULL,1798215371000,1798215371000,'1',NULL,NULL,NULL,0,'background',NULL,NULL,NULL,NULL,NULL,0,'recover-deliveries',NULL,NULL,NULL,'portable_json',NULL,0,0,NULL,'null',NULL,NULL,0,'dejacrash','1bf61b0d-ed7f-46f7-b42a-136734eeaadb',NULL,NULL,NULL,NULL,NULL);
INSERT INTO "workflow_status" VALUES('ecb4c6e0-8168-45c2-9e4a-db92b0b6dd1a','ENQUEUED','job',NULL,NULL,NULL,NULL,NULL,NULL,NULL,1798215371000,1798215371000,'1',NULL,NULL,NULL,0,'background',NULL,NULL,NULL,NULL,NULL,0,'poll-upstreams',NULL,NULL,NULL,'portable_json',NULL,0,0,NULL,'null',NULL,NULL,0,'dejacrash','75ac4608-1457-4092-832c-7d45ea9ebd45',NULL,NULL,NULL,NULL,NULL);
INSERT INTO "workflow_status" VALUES('ecb49158-45f7-4f05-ba66-a0ca18e29fde','ENQUEUED','job',NULL,NULL,NULL,NULL,NULL,NULL,NULL,1798215371000,1798215371000,'1',NULL,NULL,NULL,0,'background',NULL,NULL,NULL,NULL,NULL,0,'tidy',NULL,NULL,NULL,'portable_json',NULL,0,0,NULL,'null',NULL,NULL,0,'dejacrash','606e62f8-9aa0-47c5-9055-0705749ccb3e',NULL,NULL,NULL,NULL,NULL);
INSERT INTO "workflow_status" VALUES('1cb13990-ec47-42fb-8c88-602bac90ac84','ENQUEUED','job',NULL,NULL,NULL,NULL,NULL,NULL,NULL,1798215371000,1798215371000,'1',NULL,NULL,NULL,0,'background',NULL,NULL,NULL,NULL,NULL,0,'installation:9000000002',NULL,NULL,NULL,'portable_json',NULL,0,0,NULL,'null',NULL,NULL,0,'dejacrash','61c72f6e-3182-42f9-8319-663d72a12b71',NULL,NULL,NULL,NULL,NULL);
CREATE INDEX ix_repositories_installation ON repositories (installation);
CREATE INDEX ix_sightings_repository_id_example_of ON sightings (repository_id, example_of);
CREATE INDEX ix_sightings_repository_id_id ON sightings (repository_id, id);
CREATE INDEX ix_sightings_repository_id_signature ON sightings (repository_id, signature);
CREATE INDEX ix_sightings_repository_id_thread ON sightings (repository_id, thread);
CREATE INDEX ix_check_results_completed_at ON check_results (completed_at);
CREATE INDEX ix_check_results_repository_id_passed_completed_at ON check_results (repository_id, passed, completed_at);
CREATE INDEX ix_check_results_repository_id_sha ON check_results (repository_id, sha);
CREATE UNIQUE INDEX ix_lessons_repository_id_origin ON lessons (repository_id, origin);
CREATE INDEX ix_lessons_repository_id_subject ON lessons (repository_id, subject);
CREATE INDEX ix_lessons_repository_id_target ON lessons (repository_id, target);
CREATE INDEX ix_lessons_repository_id_thread ON lessons (repository_id, thread);
CREATE INDEX ix_lessons_undoes ON lessons (undoes);
CREATE INDEX ix_links_home_id_issue ON links (home_id, issue);
CREATE INDEX ix_orders_repository_id_thread ON orders (repository_id, thread);
CREATE INDEX ix_postings_sighting_id ON postings (sighting_id);
CREATE INDEX ix_pulls_repository_id_base_branch_is_open ON pulls (repository_id, base_branch, is_open);
CREATE INDEX ix_pulls_repository_id_head ON pulls (repository_id, head);
CREATE INDEX ix_upstreams_upstream_id ON upstreams (upstream_id);
CREATE INDEX ix_repositories_name ON repositories (lower(name));
CREATE INDEX workflow_status_created_at_index ON workflow_status (created_at);
CREATE INDEX idx_workflow_topic ON notifications (destination_uuid, topic);
CREATE INDEX "idx_workflow_status_delayed" ON "workflow_status" ("delay_until_epoch_ms") WHERE status = 'DELAYED';
CREATE INDEX "idx_workflow_status_forked_from" ON "workflow_status" ("forked_from") WHERE "forked_from" IS NOT NULL;
CREATE INDEX "idx_workflow_status_parent_workflow_id" ON "workflow_status" ("parent_workflow_id") WHERE "parent_workflow_id" IS NOT NULL;
CREATE UNIQUE INDEX "uq_workflow_status_dedup_id" ON "workflow_status" ("queue_name", "deduplication_id") WHERE "deduplication_id" IS NOT NULL;
CREATE INDEX "idx_workflow_status_pending" ON "workflow_status" ("created_at") WHERE "status" = 'PENDING';
CREATE INDEX "idx_workflow_status_failed" ON "workflow_status" ("status", "created_at") WHERE "status" IN ('ERROR', 'CANCELLED', 'MAX_RECOVERY_ATTEMPTS_EXCEEDED');
CREATE INDEX "idx_workflow_status_rate_limited" ON "workflow_status" ("queue_name", "started_at_epoch_ms") WHERE "rate_limited" = TRUE;
CREATE INDEX "idx_workflow_status_completed_at" ON "workflow_status" ("completed_at") WHERE "completed_at" IS NOT NULL;
CREATE INDEX "idx_workflow_status_started_at" ON "workflow_status" ("started_at_epoch_ms") WHERE "started_at_epoch_ms" IS NOT NULL;
CREATE INDEX "idx_workflow_status_schedule_name" ON "workflow_status" ("schedule_name") WHERE "schedule_name" IS NOT NULL;
CREATE UNIQUE INDEX "uq_application_versions_owner_version"
    ON application_versions ("application_name", "version_name")
    WHERE "application_name" IS NOT NULL;
CREATE UNIQUE INDEX "uq_application_versions_unclaimed_version"
    ON application_versions ("version_name")
    WHERE "application_name" IS NULL;
CREATE INDEX idx_workflow_input_retention
    ON workflow_input (retention_timestamp);
CREATE INDEX idx_workflow_output_retention
    ON workflow_output (retention_timestamp);
CREATE INDEX idx_operation_outputs_retention
    ON operation_outputs (retention_timestamp);
CREATE INDEX "idx_workflow_status_in_flight_v2" ON "workflow_status" ("queue_name", "status", "priority", "created_at", "application_name") WHERE "status" IN ('ENQUEUED', 'PENDING');
CREATE INDEX "idx_workflow_status_partition_dequeue_v3" ON "workflow_status" ("queue_name", "status", "queue_partition_key", "priority", "created_at", "workflow_uuid", "application_name") WHERE "status" IN ('ENQUEUED', 'PENDING') AND "queue_partition_key" IS NOT NULL;
CREATE INDEX "idx_operation_outputs_completed_at_function_name_v2" ON "operation_outputs" ("completed_at_epoch_ms", "function_name", "application_name");
CREATE INDEX "idx_application_versions_timestamp" ON "application_versions" ("version_timestamp" DESC);
CREATE INDEX "idx_application_versions_owner_timestamp" ON "application_versions" ("application_name", "version_timestamp" DESC);
CREATE INDEX "idx_workflow_status_suspended" ON "workflow_status" ("delay_until_epoch_ms") WHERE "status" = 'SUSPENDED';
CREATE INDEX "idx_workflow_status_deadline_v2" ON "workflow_status" ("workflow_deadline_epoch_ms") WHERE "status" IN ('ENQUEUED', 'PENDING', 'DELAYED', 'SUSPENDED') AND "workflow_deadline_epoch_ms" IS NOT NULL;
CREATE INDEX "idx_external_objects_store_created_at" ON "external_objects" ("store_id", "created_at");
CREATE INDEX "idx_workflow_status_archive_pending" ON "workflow_status" ("application_name", "completed_at", "workflow_uuid") WHERE "archive_pending" IS TRUE;
CREATE INDEX "idx_workflow_status_object" ON "workflow_status" ("object_name", "created_at", "application_name") WHERE "object_name" IS NOT NULL;
CREATE INDEX "idx_workflow_status_object_id" ON "workflow_status" ("object_id", "created_at", "application_name") WHERE "object_id" IS NOT NULL;
DELETE FROM "sqlite_sequence";
INSERT INTO "sqlite_sequence" VALUES('sightings',5);
COMMIT;
