#include <cstdint>
#include <optional>
#include <string>

#include "headrace/core/buffer_pool.h"
#include "headrace/core/dtype.h"
#include "headrace/core/threads.h"
#include "headrace/core/version.h"
#include "headrace/core/warning.h"
#include "headrace/kernels/simd/target.h"
#include "headrace/tools/python/bindings/bindings.h"
#include "headrace/tools/python/bindings/errors.h"
#include "headrace/tools/python/bindings/values.h"
#include "headrace/tools/python/bindings/warnings.h"

namespace headrace::python {

void BindSettings(nb::module_& module) {
  module.attr("__version__") = FromText(kVersion);
  module.def("warn", [](nb::handle message) {
    Warn(ToText(message));
    IssueWarnings();
  });
  module.def("forget_warnings", internal::ForgetWarnings);

  module.def(
      "get_default_dtype", [] { return FromText(NameOf(DefaultDType())); },
      "The name of the dtype that a new dataset gives unless told otherwise.");
  module.def(
      "set_default_dtype",
      [](nb::handle dtype) {
        Check(SetDefaultDType(ToParam<DType>(dtype, "dtype")));
      },
      nb::arg("dtype").none(),
      "Sets it to float16, bfloat16, float32 or float64. Existing datasets "
      "keep theirs.");

  module.def("get_num_threads", NumThreads,
             "The most threads that one operator uses. HEADRACE_THREADS or "
             "OMP_NUM_THREADS sets its default.");
  module.def(
      "set_num_threads",
      [](nb::handle threads) {
        Check(SetNumThreads(ToParam<int>(threads, "threads")));
      },
      nb::arg("threads").none(),
      "Sets that number and a loader's default, for the whole process. No "
      "result depends on it.");

  module.def(
      "available_simd_targets",
      [] { return FromTexts(AvailableSimdTargets()); },
      "The instruction sets that this CPU can run, best first.");
  module.def(
      "get_simd_target",
      [] {
        Check(InitSimd());
        return FromText(ActiveSimdTarget());
      },
      "The instruction set in use. All give the same bits.");
  module.def(
      "set_simd_target",
      [](nb::handle name) {
        Check(SetSimdTarget(
            ToParam<std::optional<std::string>>(name, "name").value_or("")));
      },
      nb::arg("name").none(),
      "Forces one, or with None restores the best. Not while other threads use "
      "headrace.");

  module.def("get_buffer_pool_limit", BufferPoolLimit,
             "The most bytes of freed arrays that are kept for reuse.");
  module.def(
      "set_buffer_pool_limit",
      [](nb::handle bytes) {
        const int64_t limit = ToParam<int64_t>(bytes, "bytes");
        if (limit < 0)
          Raise(InvalidArgument("bytes must be at least 0, not ", limit));
        SetBufferPoolLimit(limit);
      },
      nb::arg("bytes").none(),
      "Sets that limit. 0 returns all freed memory to the system at once.");
}

}  // namespace headrace::python
