"""The operator for any rule: incremental rounds over indexed facts."""
