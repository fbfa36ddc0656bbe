"""The questions that users ask: a comparison, a sweep, evaporation, failures and the paper."""
