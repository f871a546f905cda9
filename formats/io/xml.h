#pragma once

#include <pugixml.hpp>

#include "formats/io/output.h"

namespace profkit {

/// Text in it must be printable(), since XML has no way to spell control characters.
inline void write_xml(pugi::xml_node node, Output& output) {
  struct Writer : pugi::xml_writer {
    explicit Writer(Output& target) : out(target) {}
    void write(const void* data, std::size_t size) override {
      out << std::string_view(static_cast<const char*>(data), size);
    }
    Output& out;
  } writer(output);
  node.print(writer, "");
}

/// Appends an element with these attributes.
inline pugi::xml_node add_element(pugi::xml_node parent, const char* name,
                                  std::initializer_list<std::pair<const char*, std::string>> attributes = {}) {
  pugi::xml_node element = parent.append_child(name);
  for (const auto& [key, value] : attributes) element.append_attribute(key) = value.c_str();
  return element;
}

}  // namespace profkit
