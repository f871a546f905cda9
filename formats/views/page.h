#pragma once

#include <string>

#include "libanalysis/model/profile.h"

namespace profkit {

/// The page with its styles and scripts. It shows the results that follow it in the file, and else asks its server.
std::string page_html();

/// One of the page's scripts, as an address that holds it.
std::string page_module(std::string_view name);

/// What a page without a server needs to tell the exact cost of a search: which names are on which stacks. It is
/// gzipped JSON in base64, for page/stack_index.js.
std::string stack_index(const Profile& profile, std::span<const Metric> metrics);

}  // namespace profkit
