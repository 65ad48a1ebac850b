Run=run_em=None
