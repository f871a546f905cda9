cmake_minimum_required(VERSION 3.25)
project(profkit VERSION 0.1.0 LANGUAGES CXX)

option(PROFKIT_TESTS "Build the tests" OFF)
option(PROFKIT_WERROR "Treat warnings as errors" "$ENV{PROFKIT_WERROR}")

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)

add_compile_options(-Wall -Wextra -Wpedantic -Wshadow -Wconversion -Wsign-conversion -Wold-style-cast
                    -Wnon-virtual-dtor -Wno-missing-field-initializers $<$<BOOL:${PROFKIT_WERROR}>:-Werror>)
# Estimates must not depend on whether the CPU fuses multiplications with additions.
add_compile_options(-ffp-contract=off)
add_link_options(LINKER:--as-needed)

find_package(absl REQUIRED)
find_package(Boost 1.74 REQUIRED COMPONENTS program_options)
find_package(fmt REQUIRED)
find_package(nlohmann_json REQUIRED)
find_package(Threads REQUIRED)
find_package(PkgConfig REQUIRED)
find_path(PROTOZERO_INCLUDE_DIR protozero/pbf_reader.hpp REQUIRED)
pkg_check_modules(re2 REQUIRED IMPORTED_TARGET re2)
pkg_check_modules(codecs REQUIRED IMPORTED_TARGET libisal liblzma libzstd)

file(GLOB_RECURSE analysis_sources CONFIGURE_DEPENDS libanalysis/*.cpp)
add_library(profkit_analysis STATIC ${analysis_sources})
target_include_directories(profkit_analysis PUBLIC ${PROJECT_SOURCE_DIR})
target_link_libraries(profkit_analysis PRIVATE absl::flat_hash_map absl::flat_hash_set Boost::headers fmt::fmt
                                               PkgConfig::re2 Threads::Threads)

file(GLOB_RECURSE format_sources CONFIGURE_DEPENDS formats/*.cpp)
add_library(profkit_formats STATIC ${format_sources})
target_include_directories(profkit_formats SYSTEM PRIVATE ${PROTOZERO_INCLUDE_DIR})
target_link_libraries(profkit_formats PUBLIC profkit_analysis PRIVATE absl::flat_hash_map fmt::fmt PkgConfig::codecs
                                                                     Threads::Threads)

file(GLOB_RECURSE app_sources CONFIGURE_DEPENDS apps/profkit/*.cpp)
add_executable(profkit ${app_sources})
target_compile_definitions(profkit PRIVATE PROFKIT_VERSION="${PROJECT_VERSION}")
target_link_libraries(profkit PRIVATE profkit_formats Boost::program_options fmt::fmt nlohmann_json::nlohmann_json)

if(PROFKIT_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()
