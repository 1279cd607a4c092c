web: env HOST=0.0.0.0 python -m bot serve --no-worker
worker: python -m bot worker
