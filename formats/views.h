#pragma once

#include "formats/format.h"

// Formats that are only written, to be looked at. With WriteOptions::base_metric they show a difference.
namespace profkit {

void write_html(const Profile& profile, Output& output, const WriteOptions& options);
void write_flame_graph(const Profile& profile, Output& output, const WriteOptions& options);
void write_dot(const Profile& profile, Output& output, const WriteOptions& options);
void write_graphml(const Profile& profile, Output& output, const WriteOptions& options);
void write_speedscope(const Profile& profile, Output& output, const WriteOptions& options);

/// What a view is of: the command, else the first input.
std::string title_of(const Profile& profile, const WriteOptions& options);

/// The metric's name, also where a difference has put it under "base" and "new".
std::string metric_title(const Metric& metric, const WriteOptions& options);

/// The metric, and before it the one to compare with, if any.
std::vector<Metric> shown_metrics(const Profile& profile, const WriteOptions& options);

/// The angle on the colour wheel that stands for an object in every view.
int hue_of(const FunctionView& function);

}  // namespace profkit
