"""grewrite"""
