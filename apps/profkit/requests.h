#pragma once

// The options that commands share, and the parts of a request that they stand for.

#include "apps/profkit/command.h"
#include "formats/requests/runner.h"

namespace profkit {

std::vector<Option> common_options();
Option output_option();
Option format_option(std::string_view name, std::string_view help);
Option inverted_option();
/// -o, --to, --lines and --no-lines.
std::vector<Option> write_options();

unsigned threads_of(const Arguments& arguments);
Files files_of(const Arguments& arguments, std::span<const std::string> paths);
Request request_of(const Arguments& arguments, std::span<const std::string> paths, View view);
/// Carries out that request.
Result ask(const Arguments& arguments, std::span<const std::string> paths, View view);

/// What -o and --to ask for. For a terminal the bytes come back, and go to show_written().
view::Write write_view_of(const Arguments& arguments);
void show_written(const Written& written);
/// Writes the inputs after the passes.
int write_profile(const Arguments& arguments, const Files& files);

}  // namespace profkit
