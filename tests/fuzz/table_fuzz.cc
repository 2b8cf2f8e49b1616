#include "headrace/datasets/readers/csv.h"
#include "headrace/datasets/readers/table_statistics.h"
#include "headrace/datasets/readers/uci_housing.h"
#include "headrace/tests/fuzz/fuzz_target.h"
#include "headrace/tests/fuzz/helpers.h"

namespace headrace::fuzz {

// The readers above the CSV parser. The first byte chooses their options.
bool Run(std::string_view input) {
  if (input.empty()) return false;
  const auto bit = [choice = input[0]](int which) {
    return (choice >> which & 1) != 0;
  };
  const std::string path = OnDisk(input.substr(1));
  if (input[0] == 'h') return Touch(OpenUciHousing(path));
  if (input[0] == 's') {
    const absl::StatusOr<TableStatistics> statistics =
        TableStatistics::Load(path);
    const double zero = 0;
    return statistics.ok() &&
           statistics
               ->Apply(*Tensor::Wrap(&zero, DType::kFloat64,
                                     {std::ssize(statistics->features)}, {0}))
               .ok();
  }
  CsvOptions options{.target = {-1},
                     .one_hot = bit(2),
                     .missing = static_cast<Missing>(input[0] & 3),
                     .test_fraction = bit(3) ? 0.3 : 0};
  if (bit(4)) options.categorical = {0, -1};
  if (bit(5) || bit(6))
    options.scale = static_cast<Scale>(bit(5) + 2 * bit(6) - 1);
  return Touch(OpenCsv(path, options));
}

std::vector<std::string> Seeds() {
  const std::string row = "1 2 3 4 5 6 7 8 9 10 11\n12 13 14\n",
                    table = "city,x,y\nOslo,1,a\n,2,b\nBern,NA,a\nOslo,4,b\n";
  const TableStatistics statistics{
      .features = {{"x", {}, 1, 2, 3}, {"city", {"Bern", "Oslo"}}},
      .one_hot = true};
  return {"hHouses\n" + row + row, "s" + statistics.ToJson(), "\x7e" + table,
          "\x31" + table, "\x43x,x,y\n1,,3\n4,5,6\n"};
}

}  // namespace headrace::fuzz
