# Compiles every data/*.csv into the core, as catalog::built_in_tables().
file(GLOB data_files CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/data/*.csv)
set(data_source ${PROJECT_BINARY_DIR}/built_in_tables.cpp)

add_custom_command(OUTPUT ${data_source}
  COMMAND ${CMAKE_COMMAND} "-DFILES=${data_files}" -DOUTPUT=${data_source} -P ${CMAKE_CURRENT_LIST_DIR}/EmbedTables.cmake
  DEPENDS ${data_files} ${CMAKE_CURRENT_LIST_DIR}/EmbedTables.cmake
  COMMENT "Embedding the catalog" VERBATIM)

target_sources(rigbench_core PRIVATE ${data_source})
set_source_files_properties(${data_source} PROPERTIES COMPILE_OPTIONS -Wno-overlength-strings)
