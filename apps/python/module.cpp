#include <pybind11/stl.h>

#include "apps/python/convert.h"
#include "libanalysis/model/merge_parts.h"
#include "libanalysis/support/overloaded.h"
#include "libanalysis/support/text.h"

// profkit._core: translates calls to requests. The package around it adds keywords, types and documentation.
namespace profkit::python {
namespace {

using Text = const std::string&;
using Texts = const std::vector<std::string>&;
using Size = std::size_t;

GroupBy group_by(Text name) { return static_cast<GroupBy>(index_of_name(name, kFunctionGroupNames, "by")); }

/// Without a path, the result has the bytes.
view::Write write_view(const std::optional<std::string>& path, Text format, bool inverted, std::optional<bool> lines,
                       std::size_t source_count, Texts source_maps, Texts source_folders) {
  return {path, format, inverted, lines, source_count, {source_maps, source_folders}};
}

py::object to_python(const Result& result) {
  const Overloaded convert{[](const DataFields& fields) { return to_dict(fields); },
                           [](const DataTable& table) { return to_columns(table); }};
  return std::visit(convert, data_of(result));
}

/// A profile with its passes, and the results that were computed for it.
class LazyProfile {
 public:
  explicit LazyProfile(Source source) : source_(std::move(source)) {}
  explicit LazyProfile(Profile profile)
      : LazyProfile(Source{std::make_shared<const HeldProfile>(std::move(profile))}) {}

  const Source& source() const { return source_; }

  LazyProfile then(const std::vector<Setting>& settings) const {
    const std::vector<Setting> more = expand_rules(settings);
    parse_passes(more);  // a bad pattern raises here, and not at some later call
    Source source = source_;
    source.passes.insert(source.passes.end(), more.begin(), more.end());
    return LazyProfile(std::move(source));
  }

  Result run(const View& view, Text metric, Log& log) const { return runner_->run({source_, metric, view}, log); }
  Result ask(const View& view, Text metric = "") const {
    return unlocked([&](Log& log) { return run(view, metric, log); });
  }

 private:
  static constexpr Size kResultsKept = 4;  // with and without detail, and for a few metrics

  Source source_;
  std::shared_ptr<Runner> runner_ = std::make_shared<Runner>(kResultsKept);
};

void bind_settings(py::module_& module) {
  py::class_<Setting>(module, "Setting")
      .def(py::init(
          [](Text option, const py::str& value, bool is_alternative, const std::optional<py::function>& function) {
            Setting setting{.option = option, .value = from_str(value), .is_alternative = is_alternative};
            if (!function) return setting;
            const FunctionCallback callback(*function);
            setting.callback = std::make_shared<Callback>(
                Callback{.accepts = [callback](const FunctionView& f) { return callback.is_true_for(f); },
                         .new_name = [callback](const FunctionView& f) { return callback.text_for(f); }});
            return setting;
          }));
  module.def("exact_pattern", [](const py::str& name, const py::str& object, const py::str& file) {
    return to_str(exact_pattern({from_str(name), from_str(object), from_str(file)}));
  });
}

void bind_profile(py::module_& module) {
  using Self = const LazyProfile&;
  py::class_<LazyProfile> profile(module, "Profile");
  profile.def("then", &LazyProfile::then);
  profile.def("total", [](Self self, Text metric) {
    const Result result = self.ask(view::Itself{kFunctionsOnly}, metric);
    return result.profile->total(result.metric);
  });
  profile.def("info", [](Self self) { return to_python(self.ask(view::Info{})); });
  profile.def("top", [](Self self, Text metric, Text by, Text sort, Size limit, bool has_bounds, bool has_margins) {
    const auto order = static_cast<SortBy>(index_of_name(sort, kSortNames, "sort"));
    const auto [grouping, label] = parse_grouping(by);
    return to_python(self.ask(view::Top{grouping, order, limit, has_bounds, has_margins, label}, metric));
  });
  profile.def("explain", [](Self self, Text metric) { return to_python(self.ask(view::Explain{}, metric)); });
  profile.def("calls", [](Self self, Text metric) { return to_python(self.ask(view::Calls{}, metric)); });
  profile.def("tree", [](Self self, Text metric, bool inverted, double least_share, Size depth) {
    return to_python(self.ask(view::Tree{inverted, {.number = 100 * least_share, .is_percent = true}, depth}, metric));
  });
  profile.def("callers", [](Self self, const py::str& name, Text metric) {
    return to_python(self.ask(view::Callers{from_str(name)}, metric));
  });
  profile.def("lines", [](Self self, const py::str& name, Text metric, Texts maps, Texts folders, bool instructions,
                          Text symfs) {
    const view::Lines view{
        .function = from_str(name), .sources = {maps, folders}, .instructions = instructions, .symfs = symfs};
    return to_python(self.ask(view, metric));
  });
  profile.def("samples", [](Self self) {
    const Result result = self.ask(view::Samples{});
    py::object columns = to_python(result);
    columns["stack"] = stacks_of_samples(*result.profile);
    return columns;
  });
  profile.def("parts_to_merge", [](Self self, const std::optional<std::string>& label) {
    py::dict parts;
    for (auto& [value, part] :
         unlocked([&](Log& log) { return parts_to_merge(*self.run(view::Itself{}, "", log).profile, label); }))
      parts[to_str(value)] = LazyProfile(std::move(part));
    return parts;
  });
  profile.def("sql", [](Self self, Text sql) { return to_python(self.ask(view::Sql{sql})); });
  profile.def("write", [](Self self, const view::Write& view, Text metric) {
    return py::bytes(std::get<Written>(self.ask(view, metric).report).bytes);
  });
}

void bind_sources(py::module_& module) {
  module.def("load", [](Texts paths, Text format, bool allow_partial, bool is_eager, bool inlines, Text symfs,
                        bool symbolizes, bool scans_stacks) {
    return unlocked([&](Log& log) {
      const Files files{paths, format, allow_partial, inlines, symfs, {}, symbolizes, scans_stacks};
      LoadOptions options = files.load_options(log);
      if (!is_eager) options.read.detail = kFunctionsOnly;
      return LazyProfile(Source{std::make_shared<const HeldProfile>(paths, options)});
    });
  });
  module.def("loads", [](Text bytes, Text format, bool allow_partial, bool is_pickle) {
    return unlocked([&](Log& log) {
      const LoadOptions options = Files{.format = format, .allows_partial = allow_partial}.load_options(log);
      Profile profile = load(Input::from_bytes("the data", bytes, options.input), options);
      if (is_pickle) profile.metadata.format = profile.metadata.recorded_as;
      return LazyProfile(std::move(profile));
    });
  });
  module.def("merge", [](Texts paths, bool average, bool keeps_threads, bool skips_unreadable) {
    return unlocked([&](Log& log) {
      return LazyProfile(merge(paths, {average, keeps_threads, skips_unreadable}, Files().load_options(log)));
    });
  });
  module.def("add", [](const std::vector<LazyProfile>& parts) {
    return unlocked([&](Log& log) {
      if (parts.empty()) throw Error("there is no profile to add");
      ProfileSum sum;
      for (const LazyProfile& part : parts) sum.add(*part.run(view::Itself{}, "", log).profile);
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

/// A comparison, which is made once and can then be asked for more.
class Diff {
 public:
  Diff(Request request, Log& log) : request_(std::move(request)), result_(runner_.run(request_, log)) {}

  const Result& result() const { return result_; }
  const Comparison& comparison() const { return std::get<DiffResult>(result_.report).compared->comparison; }

  Result lines(const view::Lines& view, Log& log) {
    Request request = request_;
    auto& diff = std::get<view::Diff>(request.view);
    diff.by = GroupBy::function;
    diff.side_by_side = view;
    return runner_.run(request, log);
  }
  const SourcePlaces& sources() const { return std::get<view::Diff>(request_.view).sources; }

  std::string write(const view::Write& view, Log& log) {
    Request request = request_;
    std::get<view::Diff>(request.view).write = view;
    return std::get<DiffResult>(runner_.run(request, log).report).written.value_or(Written()).bytes;
  }

 private:
  Runner runner_{1};
  Request request_;
  Result result_;
};

std::vector<Source> sources_of(const std::vector<LazyProfile>& runs) {
  std::vector<Source> sources;
  sources.reserve(runs.size());
  for (const LazyProfile& run : runs) sources.push_back(run.source());
  return sources;
}

void bind_diff(py::module_& module) {
  using Runs = const std::vector<LazyProfile>&;
  py::class_<Diff> diff(module, "Diff");
  diff.def(py::init([](Runs base, Runs next, Text metric, Text new_metric, Text by, bool exact_names, bool normalize,
                       Texts maps, Texts folders) {
    view::Diff view{sources_of(base), sources_of(next), new_metric, group_by(by), exact_names, normalize};
    view.sources = {maps, folders};
    return unlocked([&](Log& log) { return std::make_unique<Diff>(Request{.metric = metric, .view = view}, log); });
  }));
  diff.def("report", [](const Diff& self) { return to_python(self.result()); });
  diff.def("lines", [](Diff& self, const py::str& name) {
    const view::Lines view{.function = from_str(name), .sources = self.sources()};
    return to_python(unlocked([&](Log& log) { return self.lines(view, log); }));
  });
  diff.def("exceeds", [](const Diff& self, Text limit) {
    return unlocked([&](Log&) { return Gate(limit).check(self.comparison()).trips(); });
  });
  diff.def("signed_profile", [](const Diff& self) {
    return unlocked([&](Log&) { return LazyProfile(signed_profile(self.comparison())); });
  });
  diff.def("write", [](Diff& self, const view::Write& view) {
    return py::bytes(unlocked([&](Log& log) { return self.write(view, log); }));
  });
}

void bind_database(py::module_& module) {
  module.def("store", [](Text path, const LazyProfile& lazy, Text name, Texts origin, bool replaces) {
    const Result result = lazy.ask(view::Itself{});
    const py::gil_scoped_release release;
    import_profiles(path, {{result.profile.get(), name, origin}}, replaces);
  });
  module.def("trend", [](Text path, const std::vector<Setting>& passes, Text metric, const py::str& function,
                         Text least, Texts maps, Texts folders, const std::optional<std::string>& page) {
    const Request request{{Files{{path}}, expand_rules(passes)},
                          metric,
                          view::History{from_str(function), Amount::parse(least), {maps, folders}, page}};
    return to_python(unlocked([&](Log& log) { return Runner().run(request, log); }));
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
  py::class_<view::Write>(module, "Write").def(py::init(&write_view));
  for (const auto bind :
       {bind_error, bind_settings, bind_profile, bind_sources, bind_builder, bind_diff, bind_database})
    bind(module);
}

}  // namespace profkit::python
