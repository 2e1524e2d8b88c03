// What `at` and `at_if` call. The host includes this file for each table, with:
//   OWN(name)                 a name that is the table's own
//   VALUE, SPACE, COLUMNS     what it holds, where, and how many in a row
//   OFFSET                    a type that can count its values
//   ROW_CHECK, COLUMN_CHECK   the codes of its checks

SCFREE_INLINE OFFSET OWN(offset)(ScfreeChecks* checks, int row_count, long row, long column) {
  const OFFSET first = (OFFSET)scfree_index(checks, ROW_CHECK, row, row_count) * COLUMNS;
  return first + scfree_index(checks, COLUMN_CHECK, column, COLUMNS);
}

SCFREE_INLINE VALUE OWN(at_if)(ScfreeChecks* checks, bool wanted, const SPACE VALUE* values,
                               int row_count, long row, long column) {
  VALUE value = {0};
  if (wanted) value = values[OWN(offset)(checks, row_count, row, column)];
  return value;
}
