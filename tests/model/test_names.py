import pytest

from bot.model.names import MAX_NAME, name_parts, short_name


@pytest.mark.parametrize(
    ("spelling", "name"),
    [
        ("decltype(auto) llvm::cast<mlir::IntegerType, mlir::Type>(mlir::Type const&)", "llvm::cast"),
        ("T& vec::List<T>::operator[](size_type) [with T = long int; size_type = unsigned]", "vec::List::operator[]"),
        ("ast::fold::h0123456789abcdefXyz::v0.11.pre", "ast::fold"),
        ("ast::fold::closure.40229", "ast::fold"),
        ("To *ir::cast(From *) [To = ir::Load]", "ir::cast"),
        ("(anonymous namespace)::Folder::fold(int) const (.cold.2) + 464", "Folder::fold"),
        ("`anonymous namespace'::Folder::fold(void)", "Folder::fold"),
        ("ir::Text::view[abi:cxx11]() const", "ir::Text::view"),
        ("parse_row.isra.0.cold", "parse_row"),
        ("ir::Pass::run(int)::$_7::operator()() const", "ir::Pass::run"),
        ("ir::Pass::run() const::'lambda0'(int)::operator()(int) const", "ir::Pass::run"),
        ("ir::Pass::run()::{lambda(int)#1}::operator()(int) const", "ir::Pass::run"),
        ("ir::Pass::run::__l17::<lambda>(Op)", "ir::Pass::run"),
        ("ir::Pass::run::<lambda_1>::operator()", "ir::Pass::run"),
        ("ir::Pass::run()::'lambda'() std::__invoke_impl<void>(int)", "std::__invoke_impl"),
        ("operator new[](unsigned long)", "operator new[]"),
        ("bool ir::operator< <int>(A, B)", "ir::operator<"),
        ("ir::Handle::operator->() const", "ir::Handle::operator->"),
        ("ir::Block::~Block()", "ir::Block::~Block"),
        ("<alloc::vec::Vec<T,A> as core::ops::Index<I>>::index::h0123456789abcdef", "alloc::vec::Vec::index"),
        ("<lexer[81153385010d7886]::Cursor>::bump::<u8>::{closure#0}", "lexer::Cursor::bump"),
        ("lexer::scan::<impl lexer::Cursor>::bump::{{closure}}", "lexer::Cursor::bump"),
        ("lexer::bump::h0123456789abcdefXq7", "lexer::bump"),
        ("lexer::impl$3::bump::closure$0", "lexer::bump"),
        ("lexer::bump::_$u7b$$u7b$closure$u7d$$u7d$::h0123456789abcdef", "lexer::bump"),
        ("<T as core::convert::Into<U>>::into", "core::convert::Into::into"),
        ("example.org/ferry/v2/route.(*Trie[...]).match.func1.2", "route.(*Trie).match"),
        ("app//org.shop.Cart.lambda$total$0", "org.shop.Cart.total"),
        ("java.base/java.lang.Thread.run", "java.lang.Thread.run"),
        ("player.Session.resume", "player.Session.resume"),
        ("-[Document saveTo:]", "-[Document saveTo:]"),
        ("<module>", "<module>"),
    ],
)
def test_a_name_loses_what_differs_between_builds(spelling, name):
    assert short_name(spelling) == name


def test_a_pointer_receiver_has_the_same_parts_as_a_value_receiver():
    assert name_parts("route.(*Trie).match") == name_parts("route.Trie.match") == ("route", "Trie", "match")


@pytest.mark.parametrize("hostile", ["a::" * 50_000 + "last", "<" * 50_000, "(" * 50_000 + "x", "a/" * 50_000, " "])
def test_any_name_stays_short(hostile):
    assert len(short_name(hostile)) <= MAX_NAME
    assert name_parts(hostile)
