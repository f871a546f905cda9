#pragma once

#include "formats/requests/request.h"
#include "libanalysis/diff/trend.h"

namespace profkit {

/// Over the profiles of the request's database. It holds only a few of them at a time.
Trend trend_of(const Request& request, const view::History& wanted, Log& log);

}  // namespace profkit
