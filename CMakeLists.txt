cmake_minimum_required(VERSION 3.25)
project(profkit VERSION 0.1.0 LANGUAGES CXX DESCRIPTION "Profile post-processor and cost-attribution toolkit")

option(PROFKIT_TESTS "Build the tests" OFF)
option(PROFKIT_FUZZ "Build the fuzzer, with Clang" OFF)
option(PROFKIT_PYTHON "Build the Python module" OFF)
option(PROFKIT_ELFUTILS "Read perf.data, with elfutils" ON)
option(PROFKIT_UNITE_TOP_FOLDERS "In a unity build, use the fewest files. That suits a build from scratch" OFF)
option(PROFKIT_WERROR "Treat warnings as errors" "$ENV{PROFKIT_WERROR}")

if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release)
endif()
set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)

add_compile_options(-Wall -Wextra -Wpedantic -Wshadow -Wconversion -Wsign-conversion -Wold-style-cast
                    -Wnon-virtual-dtor -Wno-missing-field-initializers $<$<BOOL:${PROFKIT_WERROR}>:-Werror>)
# In a unity build GCC takes every source for a header, in which an anonymous namespace would be suspect.
add_compile_options($<$<CXX_COMPILER_ID:GNU>:-Wno-subobject-linkage>)
# It also stops inlining early in such large files, which costs the readers a tenth of their speed.
add_compile_options($<$<CXX_COMPILER_ID:GNU>:--param=inline-unit-growth=150>)
# Estimates must not depend on whether the CPU fuses multiplications with additions.
add_compile_options(-ffp-contract=off)
add_link_options(LINKER:--as-needed)

find_package(absl REQUIRED)
find_package(Boost 1.74 REQUIRED)
find_package(fmt REQUIRED)
find_package(Iconv REQUIRED)
find_package(pugixml REQUIRED)
find_package(SQLite3 3.38 REQUIRED)
find_package(Threads REQUIRED)
find_package(PkgConfig REQUIRED)
find_path(PROTOZERO_INCLUDE_DIR protozero/pbf_reader.hpp REQUIRED)
find_path(RAPIDJSON_INCLUDE_DIR rapidjson/reader.h REQUIRED)
pkg_check_modules(libraries REQUIRED IMPORTED_TARGET re2 libisal liblzma libzstd)

# With CMAKE_UNITY_BUILD, each folder is compiled as one file. Most of the time goes into headers, so that is far quicker.
function(unite_by_folder target)
  set_target_properties(${target} PROPERTIES UNITY_BUILD_MODE GROUP)
  get_target_property(sources ${target} SOURCES)
  foreach(source IN LISTS sources)
    cmake_path(RELATIVE_PATH source BASE_DIRECTORY ${PROJECT_SOURCE_DIR} OUTPUT_VARIABLE folder)
    cmake_path(GET folder PARENT_PATH folder)
    if(PROFKIT_UNITE_TOP_FOLDERS)
      string(REGEX REPLACE "/.*" "" folder ${folder})
    endif()
    string(MAKE_C_IDENTIFIER ${folder} group)
    set_source_files_properties(${source} PROPERTIES UNITY_GROUP ${group})
  endforeach()
endfunction()

# Compiled once, for the program, the shared library, the Python module and the tests.
file(GLOB_RECURSE library_sources CONFIGURE_DEPENDS libanalysis/*.cpp formats/*.cpp)
if(NOT PROFKIT_ELFUTILS)
  list(FILTER library_sources EXCLUDE REGEX "/formats/(native|perf_data)/")
endif()
add_library(profkit_core OBJECT ${library_sources})
unite_by_folder(profkit_core)
set_target_properties(profkit_core PROPERTIES POSITION_INDEPENDENT_CODE ON VISIBILITY_INLINES_HIDDEN ON)
target_compile_options(profkit_core PRIVATE -fno-semantic-interposition)
target_include_directories(profkit_core PUBLIC ${PROJECT_SOURCE_DIR} ${PROJECT_SOURCE_DIR}/api)
target_include_directories(profkit_core SYSTEM PRIVATE ${PROTOZERO_INCLUDE_DIR} ${RAPIDJSON_INCLUDE_DIR})
target_link_libraries(profkit_core PRIVATE absl::flat_hash_map absl::flat_hash_set Boost::headers fmt::fmt Iconv::Iconv
                                           PkgConfig::libraries pugixml::pugixml
                                           SQLite::SQLite3 Threads::Threads)

if(CMAKE_UNITY_BUILD AND NOT PROFKIT_UNITE_TOP_FOLDERS)
  target_precompile_headers(profkit_core PRIVATE <algorithm> <cmath> <filesystem> <functional> <future> <map> <memory>
    <optional> <span> <string> <variant> <vector> <absl/container/flat_hash_map.h> <fmt/format.h>)
endif()

if(PROFKIT_ELFUTILS)
  pkg_check_modules(elfutils REQUIRED IMPORTED_TARGET libdw libelf)
  target_link_libraries(profkit_core PRIVATE PkgConfig::elfutils)
  target_compile_definitions(profkit_core PRIVATE PROFKIT_ELFUTILS)
endif()

# A page's scripts and styles become string literals.
file(GLOB assets CONFIGURE_DEPENDS formats/*/*.js formats/*/*.css formats/*/*.html)
foreach(asset IN LISTS assets)
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${asset})
  file(READ ${asset} content)
  cmake_path(GET asset FILENAME name)
  file(CONFIGURE OUTPUT assets/${name}.inc CONTENT [[R"asset(@content@)asset"]] @ONLY)
endforeach()
target_include_directories(profkit_core PRIVATE ${PROJECT_BINARY_DIR}/assets)

if(PROFKIT_PYTHON)
  add_subdirectory(apps/python)
endif()
if(SKBUILD)
  return()
endif()

find_package(Boost 1.74 REQUIRED COMPONENTS program_options)
file(GLOB_RECURSE app_sources CONFIGURE_DEPENDS apps/profkit/*.cpp)
add_executable(profkit ${app_sources})
unite_by_folder(profkit)
target_compile_definitions(profkit PRIVATE PROFKIT_VERSION="${PROJECT_VERSION}")
target_link_libraries(profkit PRIVATE profkit_core Boost::program_options fmt::fmt)

include(api/install.cmake)

add_executable(profkit_bench EXCLUDE_FROM_ALL tests/bench/in_process.cpp)
target_link_libraries(profkit_bench PRIVATE profkit_core)
if(PROFKIT_FUZZ OR PROFKIT_TESTS)
  add_executable(profkit_fuzz EXCLUDE_FROM_ALL tests/fuzz/fuzz.cpp tests/support/exercise.cpp)
  target_link_libraries(profkit_fuzz PRIVATE profkit_core -fsanitize=fuzzer)
endif()
if(PROFKIT_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()
