"""One SQLite file.

`actor` owns the connection, `queries` is all the SQL, `schema` opens and migrates.
"""
