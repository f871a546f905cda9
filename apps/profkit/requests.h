#pragma once

// The options that commands share, and the parts of a request that they stand for.

#include "apps/profkit/command.h"
#include "formats/requests/runner.h"

namespace profkit {

std::vector<Option> common_options();
std::vector<Option> options_of_passes();
/// A command's own, and those that it shares with others.
std::vector<Option> all_options(const Command& command);
Option output_option();
Option format_option(std::string_view name, std::string_view help);
Option inverted_option();
/// -o, --to, and what the formats take.
std::vector<Option> write_options();
/// --source-map and --source-dir.
std::vector<Option> source_options();
/// --base, --new, and how the two are matched.
std::vector<Option> comparison_options();

unsigned threads_of(const Arguments& arguments);
Files files_of(const Arguments& arguments, std::span<const std::string> paths);
SourcePlaces source_places_of(const Arguments& arguments);
/// Each path is one run.
view::Diff comparison_of(const Arguments& arguments, std::span<const std::string> base,
                         std::span<const std::string> next);
Request request_of(const Arguments& arguments, std::span<const std::string> paths, View view);
/// Carries out that request.
Result ask(const Arguments& arguments, std::span<const std::string> paths, View view);

/// What -o and --to ask for. For a terminal the bytes come back, and go to show_written().
view::Write write_view_of(const Arguments& arguments);
void show_written(const Written& written);
/// Writes the inputs after the passes.
int write_profile(const Arguments& arguments, const Files& files);

}  // namespace profkit
