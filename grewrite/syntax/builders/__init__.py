"""What each production of grammar/script.lark builds, in a method of the same name."""
