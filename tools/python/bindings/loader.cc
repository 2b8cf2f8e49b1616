#include "headrace/datasets/loader/loader.h"

#include <chrono>
#include <cstdint>
#include <memory>
#include <mutex>
#include <optional>
#include <string>
#include <utility>

#include "headrace/core/fork.h"
#include "headrace/tools/python/bindings/arrays.h"
#include "headrace/tools/python/bindings/bindings.h"
#include "headrace/tools/python/bindings/errors.h"
#include "headrace/tools/python/bindings/gil.h"
#include "headrace/tools/python/bindings/values.h"

namespace headrace::python {
namespace {

// How long a wait may keep Python's signal handlers from running.
constexpr std::chrono::milliseconds kSignalInterval(20);

// `_core.Loader`. Python's threads take turns at the loader, so that one may
// ask for its state or statistics while another waits for a batch.
class LoaderHandle {
 public:
  LoaderHandle(const DatasetHandle& source, const nb::dict& keywords,
               bool to_torch) {
    const auto options = ToParams<LoaderOptions>(keywords, "loader");
    if (to_torch) torch_.emplace();
    loader_ = std::make_unique<Loader>(Unwrap(
        WithoutGil([&] { return Loader::Create(source.dataset, options); })));
  }

  ~LoaderHandle() {
    // Leak an orphaned loader: the fork may have caught it half changed, and
    // destroying it would free some of its memory twice.
    if (IsOrphaned()) static_cast<void>(loader_.release());
    const GilRelease release;
    loader_.reset();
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

  // (data, labels, indices, valid), or None at the end of the pass.
  nb::object Next() {
    std::optional<absl::StatusOr<std::optional<Batch>>> next;
    while (!next) {
      Use([&](Loader& loader) {
        if (loader.WaitFor(kSignalInterval)) next = loader.Next();
      });
      if (!next && PyErr_CheckSignals() != 0) throw nb::python_error();
    }
    const std::optional<Batch> batch = Unwrap(*std::move(next));
    if (!batch) return nb::none();
    return nb::make_tuple(Convert(batch->data), Convert(batch->labels),
                          Convert(batch->indices), Convert(batch->valid));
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

  nb::object Convert(const Tensor& tensor) const {
    return torch_ ? (*torch_)(tensor) : ToNumpy(tensor);
  }

  std::unique_ptr<Loader> loader_;
  std::optional<TorchConverter> torch_;
  std::mutex mutex_;

  // The GIL guards these. A lock that was held at a fork stays held in the
  // child.
  uint32_t generation_ = internal::ForkGeneration();
  bool orphaned_ = false;
};

nb::dict Stats(LoaderHandle& self) {
  const LoaderStats stats =
      self.Use([](Loader& loader) { return loader.stats(); });
  nb::list bad_samples;
  for (const BadSample& sample : stats.bad_samples)
    bad_samples.append(nb::make_tuple(sample.index, FromText(sample.message)));
  nb::dict result;
  result["batches"] = stats.batches;
  result["samples"] = stats.samples;
  result["threads"] = stats.threads;
  result["read_seconds"] = stats.read_seconds;
  result["decode_seconds"] = stats.decode_seconds;
  result["transform_seconds"] = stats.transform_seconds;
  result["wait_seconds"] = stats.wait_seconds;
  result["consumer_seconds"] = stats.consumer_seconds;
  result["limited_by"] = FromText(stats.limited_by);
  result["bad_samples"] = bad_samples;
  return result;
}

nb::dict Options(LoaderHandle& self) {
  LoaderOptions options =
      self.Use([](Loader& loader) { return loader.options(); });
  nb::dict result;
  for (const auto& [name, value] : ParamsToArgs(std::move(options)))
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
  module.def("describe_loader", [] {
    return Declaration("loader", "", DescribeParams<LoaderOptions>());
  });
}

}  // namespace headrace::python
