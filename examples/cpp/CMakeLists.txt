cmake_minimum_required(VERSION 3.25)
project(profkit_examples CXX)

find_package(profkit REQUIRED)
find_package(Boost REQUIRED) # only for profkit/boost_graph.h

foreach(example own_code build_and_compare cycles)
  add_executable(${example} ${example}.cpp)
  target_link_libraries(${example} profkit::profkit Boost::headers)
endforeach()
