find_package(GTest REQUIRED)
include(GoogleTest)

file(GLOB_RECURSE test_sources CONFIGURE_DEPENDS *.cpp)
add_executable(profkit_tests ${test_sources})
# Optimising the tests takes longer than it saves.
target_compile_options(profkit_tests PRIVATE -O0)
target_compile_definitions(profkit_tests PRIVATE PROFKIT_SOURCE_DIR="${PROJECT_SOURCE_DIR}"
                                                 PROFKIT_PROGRAM_DIR="$<TARGET_FILE_DIR:profkit>")
target_link_libraries(profkit_tests PRIVATE profkit_formats fmt::fmt nlohmann_json::nlohmann_json GTest::gmock_main)
add_dependencies(profkit_tests profkit)
gtest_discover_tests(profkit_tests DISCOVERY_MODE PRE_TEST PROPERTIES TIMEOUT 600)
