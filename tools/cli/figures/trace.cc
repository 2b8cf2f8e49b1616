#include "headrace/tools/cli/figures/trace.h"

#include <algorithm>
#include <cmath>
#include <cstring>

#include "headrace/kernels/cast/cast.h"

namespace headrace::figures {
namespace {

// Values to put in an element's place: zero, one far below all of `values`, and
// one far above.
absl::StatusOr<Tensor> Probes(const std::vector<double>& values, DType dtype) {
  double least = 0, greatest = 0;
  for (const double value : values) {
    if (!std::isfinite(value)) continue;
    least = std::min(least, value);
    greatest = std::max(greatest, value);
  }
  const double reach = greatest - least + 100;
  ABSL_ASSIGN_OR_RETURN(
      const Tensor probes,
      Tensor::FromValues<double>({3}, {0, least - reach, greatest + reach}));
  return Cast(probes, {dtype});
}

// How far a value moved, or 1 if that distance is not finite.
double Change(double before, double after) {
  if (before == after || (std::isnan(before) && std::isnan(after))) return 0;
  const double change = std::abs(after - before);
  return std::isfinite(change) ? std::min(change, 1e300) : 1;
}

}  // namespace

absl::StatusOr<std::vector<double>> RealValues(const Tensor& tensor) {
  ABSL_ASSIGN_OR_RETURN(const Tensor wide, Cast(tensor, {DType::kFloat64}));
  return std::vector<double>(wide.values<double>().begin(),
                             wide.values<double>().end());
}

absl::StatusOr<std::vector<std::vector<Source>>> TraceSources(
    const Operator& op, const Tensor& input, const Args& args,
    const Tensor& output) {
  ABSL_ASSIGN_OR_RETURN(const std::vector<double> given, RealValues(input));
  ABSL_ASSIGN_OR_RETURN(const std::vector<double> expected, RealValues(output));
  ABSL_ASSIGN_OR_RETURN(const Tensor probes, Probes(given, input.dtype()));
  const int size = input.element_size();

  std::vector<std::vector<Source>> sources(expected.size());
  for (int64_t index = 0; index < input.size(); ++index) {
    ABSL_ASSIGN_OR_RETURN(const Tensor changed, Cast(input, {input.dtype()}));
    for (int64_t probe = 0; probe < probes.size(); ++probe) {
      std::memcpy(changed.mutable_data() + index * size,
                  probes.data() + probe * size, size);
      const absl::StatusOr<Tensor> result = op.run(changed, args);
      if (!result.ok() || result->shape() != output.shape()) continue;
      ABSL_ASSIGN_OR_RETURN(const std::vector<double> found,
                            RealValues(*result));
      for (size_t i = 0; i < found.size(); ++i) {
        const double change = Change(expected[i], found[i]);
        if (change == 0) continue;
        if (sources[i].empty() || sources[i].back().index != index)
          sources[i].push_back({index, 0});
        sources[i].back().share += change;
      }
    }
  }

  for (size_t i = 0; i < sources.size(); ++i) {
    const auto same =
        std::ranges::find_if(sources[i], [&](const Source& source) {
          return Change(given[source.index], expected[i]) == 0;
        });
    if (same != sources[i].end()) sources[i] = std::vector(1, *same);
    double total = 0;
    for (const Source& source : sources[i]) total += source.share;
    for (Source& source : sources[i]) source.share /= total;
  }
  return sources;
}

}  // namespace headrace::figures
