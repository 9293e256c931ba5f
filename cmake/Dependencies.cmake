find_package(Boost 1.74 REQUIRED CONFIG)
find_package(CLI11 REQUIRED)
find_package(CURL REQUIRED)
find_package(fmt REQUIRED)
find_package(nlohmann_json REQUIRED)
find_package(OpenSSL REQUIRED)
find_package(PkgConfig REQUIRED)
find_package(simdjson REQUIRED)
find_package(SQLite3 REQUIRED)
find_package(Threads REQUIRED)
pkg_check_modules(hwloc REQUIRED IMPORTED_TARGET hwloc)
pkg_check_modules(xlsxwriter REQUIRED IMPORTED_TARGET xlsxwriter)
pkg_check_modules(yaml REQUIRED IMPORTED_TARGET yaml-cpp)
find_library(CSV_LIBRARY csv REQUIRED)
find_library(SQLITECPP_LIBRARY SQLiteCpp REQUIRED)

add_library(rigbench_dependencies INTERFACE)
target_link_libraries(rigbench_dependencies INTERFACE
  Boost::headers CLI11::CLI11 CURL::libcurl fmt::fmt nlohmann_json::nlohmann_json OpenSSL::Crypto simdjson::simdjson
  PkgConfig::hwloc PkgConfig::xlsxwriter PkgConfig::yaml ${CSV_LIBRARY} ${SQLITECPP_LIBRARY} SQLite::SQLite3
  Threads::Threads ${CMAKE_DL_LIBS})
