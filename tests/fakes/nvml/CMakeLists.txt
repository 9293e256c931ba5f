# Built as libnvidia-ml.so.1, alone in its folder, for LD_LIBRARY_PATH to find.
add_library(fake_nvml SHARED fake_nvml.cpp)
target_include_directories(fake_nvml PRIVATE ${PROJECT_SOURCE_DIR}/src)
set_target_properties(fake_nvml PROPERTIES OUTPUT_NAME nvidia-ml SOVERSION 1)
add_dependencies(test_support fake_nvml)
