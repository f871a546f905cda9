find_package(GTest REQUIRED)
include(GoogleTest)

set(PROFKIT_TEST_FILES "*_test.cpp" CACHE STRING "The files of the tests to build")
file(GLOB_RECURSE test_sources CONFIGURE_DEPENDS ${PROFKIT_TEST_FILES} support/*.cpp)
if(NOT PROFKIT_ELFUTILS)
  list(FILTER test_sources EXCLUDE REGEX "/(perf_data|unwinder|arm|binaries)_test")
endif()
add_executable(profkit_tests ${test_sources})
unite_by_folder(profkit_tests)
# Optimising the tests takes longer than it saves.
target_compile_options(profkit_tests PRIVATE -O0)
target_compile_definitions(profkit_tests PRIVATE PROFKIT_SOURCE_DIR="${PROJECT_SOURCE_DIR}"
                                                 PROFKIT_PROGRAM_DIR="$<TARGET_FILE_DIR:profkit>")
target_include_directories(profkit_tests SYSTEM PRIVATE ${RAPIDJSON_INCLUDE_DIR})
target_link_libraries(profkit_tests PRIVATE profkit_core Boost::headers fmt::fmt GTest::gmock_main)
target_compile_definitions(profkit_tests PRIVATE $<$<BOOL:${PROFKIT_ELFUTILS}>:PROFKIT_ELFUTILS>)
add_dependencies(profkit_tests profkit)
gtest_discover_tests(profkit_tests DISCOVERY_MODE PRE_TEST PROPERTIES TIMEOUT 600)

# These use profkit as it is installed. That needs an ordinary build, which is the one that has the Python module.
if(PROFKIT_PYTHON)
  set(prefix ${PROJECT_BINARY_DIR}/installed)
  find_package(Python REQUIRED COMPONENTS Interpreter)
  # The module where the tests can import it without installing it.
  set(package ${PROJECT_BINARY_DIR}/python/profkit)
  add_custom_target(profkit_python_package
    COMMAND ${CMAKE_COMMAND} -E copy_directory ${PROJECT_SOURCE_DIR}/apps/python/profkit ${package}
    COMMAND ${CMAKE_COMMAND} -E copy $<TARGET_FILE:profkit_python> ${package})
  add_dependencies(profkit_tests profkit_python_package)
  target_compile_definitions(profkit_tests PRIVATE
    PROFKIT_PYTHON_COMMAND="env PYTHONPATH=${PROJECT_BINARY_DIR}/python ${Python_EXECUTABLE}")

add_test(Installed.Files ${CMAKE_COMMAND} --install ${PROJECT_BINARY_DIR} --prefix ${prefix})
  add_test(Installed.Library ${CMAKE_CURRENT_SOURCE_DIR}/install/library.sh ${prefix})
  add_test(Installed.Package ${CMAKE_CURRENT_SOURCE_DIR}/install/package.sh ${PROJECT_BINARY_DIR})
  add_test(Installed.Python ${Python_EXECUTABLE} -B -m pytest -q -p no:cacheprovider ${CMAKE_CURRENT_SOURCE_DIR}/python)
  set_tests_properties(Installed.Files PROPERTIES FIXTURES_SETUP installed)
  set_tests_properties(Installed.Library Installed.Package Installed.Python PROPERTIES FIXTURES_REQUIRED installed
    ENVIRONMENT_MODIFICATION "PYTHONPATH=set:${prefix}/lib/python;PATH=path_list_prepend:${prefix}/bin")

  # Only so that the linter knows how to compile them.
  file(GLOB examples CONFIGURE_DEPENDS ../examples/cpp/*.cpp)
  add_library(profkit_examples OBJECT EXCLUDE_FROM_ALL ${examples})
  target_link_libraries(profkit_examples PRIVATE profkit_core)
  set_target_properties(profkit_examples PROPERTIES UNITY_BUILD OFF)
endif()
