#include "headrace/datasets/loader/loader.h"

#include <array>
#include <cstdint>
#include <memory>
#include <mutex>
#include <optional>
#include <string>
#include <utility>

#include "headrace/core/fork.h"
#include "headrace/core/launcher.h"
#include "headrace/tools/python/bindings/batches.h"
#include "headrace/tools/python/bindings/bindings.h"
#include "headrace/tools/python/bindings/errors.h"
#include "headrace/tools/python/bindings/values.h"
#include "headrace/tools/python/bindings/work.h"

namespace headrace::python {
namespace {

// `_core.Loader`. Python's threads take turns at the loader, so that one may
// ask for its state or statistics while another waits for a batch.
class LoaderHandle {
 public:
  LoaderHandle(const DatasetHandle& source, const nb::dict& keywords,
               bool to_torch) {
    auto options = ToParams<LoaderOptions>(keywords, "loader");
    convert_.emplace(*source.dataset, options, to_torch);
    loader_ = std::make_unique<Loader>(Unwrap(OnOwnThread(
        [dataset = source.dataset, options = std::move(options)]() mutable {
          return Loader::Create(dataset, std::move(options));
        })));
  }

  ~LoaderHandle() {
    // Leak an orphaned loader: the fork may have caught it half changed, and
    // destroying it would free some of its memory twice.
    if (IsOrphaned()) static_cast<void>(loader_.release());
    DropWithoutStalling(std::move(loader_));
  }

  // Returns `work(loader)`, run without the GIL.
  template <class Work>
  auto Use(const Work& work) {
    if (IsOrphaned())
      Raise(absl::FailedPreconditionError(
          "loader: another thread was using it when this process was forked; "
          "make a new Loader here"));
    const GilRelease release;
    const std::lock_guard lock(mutex_);
    return work(*loader_);
  }

  // None at the end of the pass.
  nb::object Next() {
    std::optional<absl::StatusOr<std::optional<Batch>>> next;
    while (!next) {
      // Before a batch is taken, which a warning that is an error would lose.
      IssueWarnings();
      Use([&](Loader& loader) {
        if (loader.WaitFor(kSignalInterval) && !HasWarnings())
          next = loader.Next();
      });
      if (!next && PyErr_CheckSignals() != 0) throw nb::python_error();
    }
    const std::optional<Batch> batch = Unwrap(*std::move(next));
    if (!batch) return nb::none();
    return (*convert_)(*batch);
  }

 private:
  // Whether another thread was using the loader when this process was forked.
  bool IsOrphaned() {
    if (std::exchange(generation_, internal::ForkGeneration()) !=
            internal::ForkGeneration() &&
        !std::unique_lock(mutex_, std::try_to_lock))
      orphaned_ = true;
    return orphaned_;
  }

  std::unique_ptr<Loader> loader_;
  std::optional<BatchConverter> convert_;
  std::mutex mutex_;

  // The GIL guards these. A lock that was held at a fork stays held in the
  // child.
  uint32_t generation_ = internal::ForkGeneration();
  bool orphaned_ = false;
};

nb::dict Stats(LoaderHandle& self) {
  return FromStats(self.Use([](Loader& loader) { return loader.stats(); }));
}

nb::dict Options(LoaderHandle& self) {
  const Args args = self.Use([](Loader& loader) {
    // Only read, and not copied, since the weights may be many.
    return ParamList(const_cast<LoaderOptions&>(loader.options())).ToArgs();
  });
  nb::dict result;
  for (const auto& [name, value] : args)
    result[FromText(name)] = FromValue(value);
  return result;
}

}  // namespace

void BindLoader(nb::module_& module) {
  nb::class_<LoaderHandle>(module, "Loader")
      .def(nb::init<const DatasetHandle&, const nb::dict&, bool>())
      .def("options", Options)
      .def("size",
           [](LoaderHandle& self) {
             return self.Use([](Loader& loader) { return loader.size(); });
           })
      .def("epoch",
           [](LoaderHandle& self) {
             return self.Use([](Loader& loader) { return loader.epoch(); });
           })
      .def("start_pass",
           [](LoaderHandle& self) {
             Check(self.Use([](Loader& loader) { return loader.StartPass(); }));
           })
      .def("next", &LoaderHandle::Next)
      .def("leave_pass",
           [](LoaderHandle& self) {
             self.Use([](Loader& loader) { loader.LeavePass(); });
           })
      .def("place",
           [](LoaderHandle& self) {
             const auto [rank, world_size, batch_size] =
                 self.Use([](Loader& loader) {
                   const LoaderOptions& options = loader.options();
                   return std::array{*options.rank, *options.world_size,
                                     options.batch_size};
                 });
             return nb::make_tuple(rank, world_size, batch_size);
           })
      .def(
          "set_epoch",
          [](LoaderHandle& self, nb::handle epoch) {
            const auto number = ToParam<int64_t>(epoch, "epoch");
            Check(self.Use(
                [&](Loader& loader) { return loader.SetEpoch(number); }));
          },
          nb::arg().none())
      .def("save_state",
           [](LoaderHandle& self) {
             return FromText(
                 self.Use([](Loader& loader) { return loader.SaveState(); }));
           })
      .def("load_state",
           [](LoaderHandle& self, const nb::str& state) {
             const std::string json = ToText(state);
             Check(self.Use(
                 [&](Loader& loader) { return loader.LoadState(json); }));
           })
      .def("stats", Stats);
  module.def("launched_rank", [] {
    const internal::Rank found =
        internal::RankFromLauncher().value_or(internal::Rank());
    return nb::make_tuple(found.rank, found.world_size);
  });
  module.def("check_rank", [](const nb::dict& keywords, int64_t processes) {
    Check(
        ToParams<LoaderOptions>(keywords, "loader").CheckRankAmong(processes));
  });
  module.def("describe_loader", [] {
    return Declaration("loader", "", DescribeParams<LoaderOptions>());
  });
}

}  // namespace headrace::python
