#pragma once

// A provenance as lines of text, for the formats that have comments. Their viewers then show it too.

#include "libanalysis/model/profile.h"

namespace profkit {

std::vector<std::string> comments_with_provenance(const Metadata& metadata);

/// Returns whether the comment is one of those lines.
bool read_provenance(std::string_view comment, Provenance& provenance);

}  // namespace profkit
