# A script: writes the CSV files in FILES to OUTPUT as C++ string literals.
set(tables "")
foreach(file IN LISTS FILES)
  get_filename_component(name "${file}" NAME_WLE)
  file(READ "${file}" text)
  string(APPEND tables "    {\"${name}\", R\"table(${text})table\"sv},\n")
endforeach()

file(WRITE "${OUTPUT}" "#include \"catalog/built_in_tables.h\"

std::span<const rigbench::catalog::BuiltInTable> rigbench::catalog::built_in_tables() {
  using namespace std::literals;
  static constexpr BuiltInTable tables[] = {
${tables}  };
  return tables;
}
")
