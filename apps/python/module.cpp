#include <pybind11/stl.h>

#include "apps/python/convert.h"
#include "libanalysis/support/text.h"

// profkit._core: the library as it is. The package around it adds keywords, types and documentation.
namespace profkit::python {
namespace {

using Text = const std::string&;
using Texts = const std::vector<std::string>&;
using Held = std::shared_ptr<const Profile>;

constexpr Detail kWithLabels{.positions = false, .times = false};

GroupBy group_by(Text name) { return static_cast<GroupBy>(index_of_name(name, kGroupNames, "by")); }

LoadOptions load_options(Text format, bool allow_partial, Log& log) {
  return {.format = format, .input = {allow_partial, &log}};
}

/// Runs `report(profile)` without the lock, and keeps the profile alive for the texts in its result.
template <typename Report>
auto reported(const LazyProfile& lazy, Detail detail, Report report) {
  return unlocked([&](Log& log) {
    Held profile = lazy.result(detail, log);
    auto result = report(*profile);
    return std::pair(std::move(profile), std::move(result));
  });
}

py::dict top_of(const LazyProfile& lazy, Text metric, Text by, Text sort, std::size_t limit, bool has_bounds,
                bool has_error) {
  const TopOptions options{metric, group_by(by), static_cast<SortBy>(index_of_name(sort, kSortNames, "sort")), limit,
                           has_error};
  if (!has_bounds) {
    const auto [profile, report] = reported(lazy, kFunctionsOnly, [&](const Profile& p) { return top(p, options); });
    return to_dict(top_fields(report));
  }
  Profile profile;
  return to_dict(top_fields(unlocked(
      [&](Log& log) { return top_with_bounds(profile = *lazy.source(kFunctionsOnly), lazy.passes(), options, log); })));
}

py::dict explanation_of(const LazyProfile& lazy, Text metric) {
  Profile profile;
  const Explanation explanation = unlocked([&](Log& log) {
    Explanation result;
    const auto observe = [&](const PendingGraph& pending) {
      result = explain(pending, pending.profile.metrics.find(metric));
    };
    run_passes(profile = *lazy.source(kFunctionsOnly), lazy.passes(), {metric, &log, observe});
    return result;
  });
  return to_dict(explanation_fields(profile, explanation));
}

void bind_passes(py::module_& module) {
  py::class_<Selector>(module, "Selector")
      .def_static("objects", Selector::objects)
      .def_static("functions", Selector::functions)
      .def_static("files", Selector::files)
      .def_static("kinds", Selector::kinds)
      .def_static("where",
                  [](py::function predicate, Text name) {
                    return Selector::where([callback = FunctionCallback(std::move(predicate))](
                                               const FunctionView& f) { return callback.is_true_for(f); },
                                           name);
                  })
      .def("__or__", &Selector::operator|);
  const py::class_<Pass> pass(module, "Pass");
  module.def("hide", hide).def("show_only", show_only).def("collapse", collapse).def("prune", prune);
  module.def("focus", focus).def("ignore", ignore).def("root_at", root_at).def("threshold", threshold_in);
  module.def("rename_with", [](py::function new_name, Text name) {
    return rename_with(
        [callback = FunctionCallback(std::move(new_name))](const FunctionView& f) { return callback.text_for(f); },
        name);
  });
  module.def("passes", [](Text option, Text value) { return parse_passes(expand_rules({{option, value}})); });
}

void bind_profile(py::module_& module) {
  py::class_<LazyProfile>(module, "Profile")
      .def("then", &LazyProfile::then)
      .def("top", top_of)
      .def("explain", explanation_of)
      .def("total",
           [](const LazyProfile& lazy, Text metric) {
             return reported(lazy, kFunctionsOnly, [&](const Profile& p) { return p.total(p.metrics.find(metric)); })
                 .second;
           })
      .def("info",
           [](const LazyProfile& lazy) {
             const auto [profile, facts] = reported(lazy, kWithLabels, overview);
             return to_dict(overview_fields(*profile, facts));
           })
      .def("calls",
           [](const LazyProfile& lazy, Text metric) {
             return to_columns(
                 reported(lazy, kFunctionsOnly, [&](const Profile& p) { return calls_table(p, metric); }).second);
           })
      .def("tree",
           [](const LazyProfile& lazy, Text metric, bool inverted, double least_share, std::uint32_t depth) {
             const TreeOptions options{
                 .metric = metric, .inverted = inverted, .least_share = least_share, .most_depth = depth};
             return to_columns(reported(lazy, kFunctionsOnly, [&](const Profile& p) {
                                 return tree_table(p, call_tree(p, options));
                               }).second);
           })
      .def("callers",
           [](const LazyProfile& lazy, Text name, Text metric) {
             const auto report = [&](const Profile& p) {
               return neighbours_table(p, neighbourhoods(p, p.metrics.find(metric), find_functions(p, name)));
             };
             return to_columns(reported(lazy, kFunctionsOnly, report).second);
           })
      .def("lines",
           [](const LazyProfile& lazy, Text name, Text metric) {
             const auto report = [&](const Profile& p) {
               return lines_table(p, line_costs(p, p.metrics.find(metric), find_functions(p, name)));
             };
             return to_columns(reported(lazy, Detail{}, report).second);
           })
      .def("samples",
           [](const LazyProfile& lazy) {
             const auto [profile, table] = reported(lazy, Detail{}, samples_table);
             py::dict columns = to_columns(table);
             columns["stack"] = stacks_of_samples(*profile);
             return columns;
           })
      .def("sql",
           [](const LazyProfile& lazy, Text sql) {
             const Query query(sql);
             return to_columns(reported(lazy, query.needed_detail(), [&](const Profile& p) {
                                 return query.run({{&p, default_profile_name({})}});
                               }).second);
           })
      .def("save",
           [](const LazyProfile& lazy, Text path, Text format, Text metric) {
             unlocked([&](Log& log) {
               const Held profile = lazy.result({}, log);
               save(*profile, path, format.empty() ? default_format(*profile, path) : format_named(format),
                    {metric, &log});
               return true;
             });
           })
      .def("to_bytes", [](const LazyProfile& lazy, Text format, Text metric) {
        return py::bytes(unlocked([&](Log& log) {
          std::string bytes;
          save(*lazy.result({}, log), Output::to_string(bytes), format_named(format), {metric, &log});
          return bytes;
        }));
      });
}

void bind_sources(py::module_& module) {
  module.def("load", [](Texts paths, Text format, bool allow_partial, bool is_eager, bool inlines, Text symfs) {
    return unlocked([&](Log& log) {
      LoadOptions options = load_options(format, allow_partial, log);
      options.read = {.inlines = inlines, .symfs = symfs};
      return LazyProfile::load(paths, options, is_eager);
    });
  });
  module.def("loads", [](Text bytes, Text format, bool allow_partial, bool is_pickle) {
    return unlocked([&](Log& log) {
      const LoadOptions options = load_options(format, allow_partial, log);
      Profile profile = load(Input::from_bytes("the data", bytes, options.input), options);
      if (is_pickle) profile.metadata.format = profile.metadata.recorded_as;
      return LazyProfile(std::move(profile));
    });
  });
  module.def("merge", [](Texts paths, bool average, bool keeps_threads, bool skips_unreadable) {
    return unlocked([&](Log& log) {
      return LazyProfile(merge(paths, {average, keeps_threads, skips_unreadable}, load_options("", false, log)));
    });
  });
  module.def("add", [](const std::vector<LazyProfile>& parts) {
    return unlocked([&](Log& log) {
      if (parts.empty()) throw Error("there is no profile to add");
      ProfileSum sum;
      for (const LazyProfile& part : parts) sum.add(*part.result({}, log));
      return LazyProfile(std::move(sum).finish());
    });
  });
}

void bind_builder(py::module_& module) {
  using Function = std::tuple<std::string, std::string, std::string, std::string>;
  static constexpr auto kView = [](const Function& f) {
    return FunctionView{std::get<0>(f), std::get<1>(f), std::get<2>(f),
                        static_cast<FunctionKind>(index_of_name(std::get<3>(f), kKindNames, "kind"))};
  };
  using Costs = const ProfileBuilder::Costs&;
  py::class_<ProfileBuilder>(module, "Builder")
      .def(py::init([](const std::vector<std::pair<std::string, std::string>>& metrics) {
        std::vector<ProfileBuilder::MetricName> names(metrics.size());
        std::transform(metrics.begin(), metrics.end(), names.begin(), [](const auto& m) {
          return ProfileBuilder::MetricName{m.first, m.second};
        });
        return std::make_unique<ProfileBuilder>(names);
      }))
      .def("add_stack",
           [](ProfileBuilder& builder, const std::vector<Function>& stack, Costs costs,
              const ProfileBuilder::Labels& labels, std::optional<std::int64_t> time) {
             std::vector<FunctionView> views(stack.size());
             std::transform(stack.begin(), stack.end(), views.begin(), kView);
             builder.add_stack(views, costs, labels, time.value_or(Sample::kNoTime));
           })
      .def("add_self", [](ProfileBuilder& builder, const Function& f, Costs costs,
                          std::uint32_t line) { builder.add_self(kView(f), costs, line); })
      .def("add_call",
           [](ProfileBuilder& builder, const Function& caller, const Function& callee, std::int64_t calls, Costs costs,
              std::uint32_t line) { builder.add_call(kView(caller), kView(callee), calls, costs, line); })
      .def("finish", [](ProfileBuilder& builder) { return LazyProfile(std::move(builder).finish()); });
}

/// A comparison, and the profiles that it points into.
class Diff {
 public:
  Diff(const std::vector<LazyProfile>& base, const std::vector<LazyProfile>& next, const DiffOptions& options,
       Log& log) {
    for (const LazyProfile& run : base) base_.push_back(*run.result(kFunctionsOnly, log));
    for (const LazyProfile& run : next) next_.push_back(*run.result(kFunctionsOnly, log));
    comparison_ = std::make_unique<Comparison>(base_, next_, options);
  }

  const Comparison& comparison() const { return *comparison_; }

 private:
  std::vector<Profile> base_, next_;
  std::unique_ptr<Comparison> comparison_;
};

void bind_diff(py::module_& module) {
  using Runs = const std::vector<LazyProfile>&;
  py::class_<Diff>(module, "Diff")
      .def(py::init([](Runs base, Runs next, Text metric, Text new_metric, Text by, bool exact_names, bool normalize) {
        const DiffOptions options{metric, new_metric, group_by(by), exact_names, normalize};
        return unlocked([&](Log& log) { return std::make_unique<Diff>(base, next, options, log); });
      }))
      .def("report",
           [](const Diff& diff) {
             return to_dict(diff_fields(unlocked([&](Log&) { return DiffView{diff.comparison().report()}; })));
           })
      .def("exceeds",
           [](const Diff& diff, Text limit) {
             return unlocked([&](Log&) { return Gate(limit).check(diff.comparison()).trips(); });
           })
      .def("signed_profile", [](const Diff& diff) {
        return unlocked([&](Log&) { return LazyProfile(signed_profile(diff.comparison())); });
      });
}

void bind_database(py::module_& module) {
  module.def("store", [](Text path, const LazyProfile& lazy, Text name, Texts origin, bool replaces) {
    reported(lazy, {}, [&](const Profile& profile) {
      import_profiles(path, {{&profile, name, origin}}, replaces);
      return true;
    });
  });
  module.def("remove", remove_profiles, py::call_guard<py::gil_scoped_release>());
  module.def("list", [](Text path) { return to_columns(unlocked([&](Log&) { return list_profiles(path); })); });
  module.def("sql",
             [](Text path, Text sql) { return to_columns(unlocked([&](Log&) { return Query(sql).run(path); })); });
}

void bind_error(py::module_& module) {
  static const py::handle error = py::exception<Error>(module, "Error").release();
  // NOLINTNEXTLINE(performance-unnecessary-value-param): pybind11 sets the signature
  py::register_exception_translator([](std::exception_ptr thrown) {
    try {
      if (thrown) std::rethrow_exception(thrown);
    } catch (const Error& own) {
      PyErr_SetObject(error.ptr(), to_str(own.what()).ptr());  // the message may quote bytes that are not UTF-8
    }
  });
}

}  // namespace

PYBIND11_MODULE(_core, module) {
  module.attr("version") = PROFKIT_VERSION;
  for (const auto bind : {bind_error, bind_passes, bind_profile, bind_sources, bind_builder, bind_diff, bind_database})
    bind(module);
}

}  // namespace profkit::python
