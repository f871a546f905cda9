// How many functions are caught in the largest cycle of calls? usage: cycles PROFILE
#include <profkit/boost_graph.h>

#include <boost/graph/strong_components.hpp>
#include <iostream>

int main(int argc, char** argv) try {
  if (argc != 2) throw profkit::Error("usage: cycles PROFILE");
  const profkit::Profile profile = profkit::load(argv[1], {.read = {profkit::kFunctionsOnly}});
  const profkit::CallGraph graph = profkit::call_graph(profile);

  std::vector<std::size_t> component(num_vertices(graph));
  std::vector<std::size_t> sizes(boost::strong_components(graph, component.data()) + 1);
  for (const std::size_t id : component) ++sizes[id];
  std::cout << *std::max_element(sizes.begin(), sizes.end()) << " of " << num_vertices(graph) << " functions\n";
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 2;
}
