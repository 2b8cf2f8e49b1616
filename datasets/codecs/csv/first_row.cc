#include "headrace/datasets/codecs/csv/first_row.h"

#include <algorithm>
#include <cmath>
#include <functional>
#include <optional>
#include <string_view>
#include <vector>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/types/span.h"

namespace headrace::csv {
namespace {

using Numbers = std::vector<double>;

bool IsUsualName(std::string_view word) {
  constexpr std::string_view kNames[] = {
      "category", "city",   "class",  "country", "date",  "file",
      "filename", "id",     "image",  "index",   "label", "labels",
      "name",     "region", "sample", "species", "state", "subject",
      "target",   "time",   "type",   "year"};
  return std::ranges::any_of(kNames, [&](std::string_view name) {
    return absl::EqualsIgnoreCase(word, name);
  });
}

bool IsWhole(double number) { return number == std::trunc(number); }

bool IsYear(double number) {
  return IsWhole(number) && number >= 1800 && number <= 2200;
}

// Whether the numbers rise or fall throughout, as those that name columns do.
bool IsSeries(const Numbers& numbers) {
  const auto is_strictly = [&](auto wrong) {
    return std::ranges::adjacent_find(numbers, wrong) == numbers.end();
  };
  return numbers.size() > 1 &&
         (is_strictly(std::greater_equal()) || is_strictly(std::less_equal()));
}

bool IsWholeSeries(const Numbers& numbers) {
  return IsSeries(numbers) && std::ranges::all_of(numbers, IsWhole);
}

bool IsEvenlySpaced(const Numbers& numbers) {
  for (size_t i = 2; i < numbers.size(); ++i) {
    const double step = numbers[1] - numbers[0];
    if (std::abs(numbers[i] - numbers[i - 1] - step) > 1e-6 * std::abs(step))
      return false;
  }
  return numbers.size() > 2 && IsSeries(numbers);
}

// Compares a row with those below it.
class FirstRow {
 public:
  FirstRow(const Reading& reading, size_t first)
      : reading_(reading),
        row_(reading.rows[first]),
        below_(absl::MakeSpan(reading.rows).subspan(first + 1)) {}

  bool MayBeHeader() const {
    if (below_.empty() || row_.Count(Kind::kNumber) == 0) return false;
    bool has_new_word = false;
    for (int64_t i = 0; i < row_.width(); ++i) {
      if (row_.kinds[i] != Kind::kText || Recurs(i)) continue;
      if (ReadsAsName(i)) return true;
      has_new_word = true;
    }
    return NumbersReadAsNames(has_new_word);
  }

 private:
  // The row's numbers, in the columns where the first row has one.
  Numbers NumbersOf(const Row& row) const {
    Numbers numbers;
    for (int64_t i = 0; i < std::min(row.width(), row_.width()); ++i) {
      if (row.kinds[i] != Kind::kNumber || row_.kinds[i] != Kind::kNumber)
        continue;
      const std::string_view cell = reading_.Cell(row, i);
      const std::optional<double> number = ParseNumber(cell, '.');
      numbers.push_back(number ? *number : *ParseNumber(cell, ','));
    }
    return numbers;
  }

  // A word that recurs in its column is a category, and no name.
  bool Recurs(int64_t column) const {
    return std::ranges::any_of(below_, [&](const Row& row) {
      return column < row.width() &&
             reading_.Cell(row, column) == reading_.Cell(row_, column);
    });
  }

  bool ReadsAsName(int64_t column) const {
    int64_t numbers = 0, words = 0, capitals = 0;
    for (const Row& row : below_) {
      if (column >= row.width()) continue;
      numbers += row.kinds[column] == Kind::kNumber;
      words += row.kinds[column] == Kind::kText;
      capitals += row.kinds[column] == Kind::kText &&
                  absl::ascii_isupper(reading_.Cell(row, column)[0]);
    }
    const std::string_view word = reading_.Cell(row_, column);
    return IsUsualName(word) || (numbers > 0 && words == 0) ||
           (absl::ascii_islower(word[0]) && words > 1 && capitals == words);
  }

  bool NumbersReadAsNames(bool has_new_word) const {
    const Numbers first = NumbersOf(row_);
    std::vector<Numbers> rows;
    size_t cells = 0, whole = 0, years = 0;
    for (const Row& row : below_) {
      const Numbers& numbers = rows.emplace_back(NumbersOf(row));
      cells += numbers.size();
      whole += std::ranges::count_if(numbers, IsWhole);
      years += std::ranges::count_if(numbers, IsYear);
    }
    const auto stands_out = [&](bool (*has_form)(const Numbers&),
                                size_t least) {
      return has_form(first) && rows.size() >= least &&
             std::ranges::none_of(rows, has_form);
    };
    const bool are_years = std::ranges::all_of(first, IsYear);
    if (!has_new_word) {
      const auto far = [](double a, double b) { return std::abs(a - b) > 25; };
      // pandas names columns 0, 1, 2 and so on, unless it is given names.
      const bool are_positions =
          stands_out(IsEvenlySpaced, 2) && first[0] == 0 && first[1] == 1;
      return (are_positions && row_.Count(Kind::kText) == 0) ||
             (are_years && years == 0 && IsSeries(first) &&
              std::ranges::adjacent_find(first, far) == first.end()) ||
             (stands_out(IsEvenlySpaced, 2) && IsWholeSeries(first) &&
              whole == 0 && row_.Count(Kind::kText) == 0);
    }
    // Random numbers often form a series, so fractions need more rows for
    // proof.
    return (are_years && 2 * years <= cells) || stands_out(IsWholeSeries, 2) ||
           stands_out(IsEvenlySpaced, 1) ||
           (first.size() > 2 && stands_out(IsSeries, 10)) ||
           (IsSeries(first) && std::ranges::none_of(first, IsWhole) &&
            rows.size() > 1 && whole == cells);
  }

  const Reading& reading_;
  const Row& row_;
  const absl::Span<const Row> below_;
};

}  // namespace

bool MayBeHeader(const Reading& reading, size_t first) {
  return FirstRow(reading, first).MayBeHeader();
}

}  // namespace headrace::csv
