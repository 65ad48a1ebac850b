"""Inputs that meet a narrow premise. All of it only proposes: the judge runs `assume` itself."""
