#pragma once

// Formats that are only written, to be looked at.

#include "formats/common/format.h"

namespace profkit {

/// A saved picture cannot ask for more when it is zoomed, so it keeps frames far below a pixel.
inline constexpr double kLeastSavedShare = 2e-5;

void write_html(const Subject& subject, Output& output, const WriteOptions& options);
void write_flame_graph(const Subject& subject, Output& output, const WriteOptions& options);
void write_dot(const Subject& subject, Output& output, const WriteOptions& options);
void write_graphml(const Subject& subject, Output& output, const WriteOptions& options);

/// The angle on the colour wheel that stands for an object in every view.
int hue_of(const FunctionView& function);

}  // namespace profkit
