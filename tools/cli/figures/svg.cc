#include "headrace/tools/cli/figures/svg.h"

#include <algorithm>
#include <cmath>

#include "absl/strings/str_format.h"
#include "absl/strings/str_replace.h"
#include "headrace/core/status.h"

namespace headrace::figures {
namespace {

constexpr int kFontSize = 13;
constexpr int kLetterWidth = 8;
constexpr int kBaseline = 14;

std::string Hex(Colour colour) {
  const auto byte = [](double share) { return std::lround(255 * share); };
  return absl::StrFormat("#%02x%02x%02x", byte(colour.red), byte(colour.green),
                         byte(colour.blue));
}

std::string Escaped(std::string_view text) {
  // XML also forbids U+FFFE and U+FFFF.
  return absl::StrReplaceAll(Printable(text), {{"&", "&amp;"},
                                               {"<", "&lt;"},
                                               {">", "&gt;"},
                                               {"\xef\xbf\xbe", "\\ufffe"},
                                               {"\xef\xbf\xbf", "\\uffff"}});
}

}  // namespace

int TextWidth(std::string_view text) {
  return kLetterWidth * static_cast<int>(text.size());
}

void Drawing::Reach(Point point) {
  width_ = std::max(width_, point.x);
  height_ = std::max(height_, point.y);
}

void Drawing::Box(Point corner, Point size, Colour fill, bool dashed) {
  absl::StrAppendFormat(&shapes_,
                        "<rect x='%d' y='%d' width='%d' height='%d' rx='3' "
                        "fill='%s' stroke='%s'%s/>\n",
                        corner.x, corner.y, size.x, size.y, Hex(fill),
                        Hex(dashed ? kInk : kFaint),
                        dashed ? " stroke-dasharray='3'" : "");
  Reach({corner.x + size.x, corner.y + size.y});
}

void Drawing::Line(Point from, Point to, Colour colour) {
  absl::StrAppendFormat(&shapes_, "<path d='M%d %dL%d %d' stroke='%s'/>\n",
                        from.x, from.y, to.x, to.y, Hex(colour));
  Reach(from);
  Reach(to);
}

void Drawing::Dot(Point centre, Colour fill) {
  constexpr int kRadius = 5;
  absl::StrAppendFormat(&shapes_,
                        "<circle cx='%d' cy='%d' r='%d' fill='%s'/>\n",
                        centre.x, centre.y, kRadius, Hex(fill));
  Reach({centre.x + kRadius, centre.y + kRadius});
}

void Drawing::AddText(Point at, std::string_view text, Colour colour,
                      bool centred) {
  absl::StrAppendFormat(&shapes_, "<text x='%d' y='%d' fill='%s'%s>%s</text>\n",
                        at.x, at.y + kBaseline, Hex(colour),
                        centred ? " text-anchor='middle'" : "", Escaped(text));
  Reach({at.x + TextWidth(text) / (centred ? 2 : 1), at.y + kLineHeight});
}

void Drawing::Text(Point at, std::string_view text, Colour colour) {
  AddText(at, text, colour, /*centred=*/false);
}

void Drawing::CentredText(Point at, std::string_view text, Colour colour) {
  AddText(at, text, colour, /*centred=*/true);
}

void Drawing::Place(Point corner, const Drawing& other) {
  absl::StrAppendFormat(&shapes_, "<g transform='translate(%d %d)'>\n%s</g>\n",
                        corner.x, corner.y, other.shapes_);
  Reach({corner.x + other.width_, corner.y + other.height_});
}

std::string Drawing::ToSvg(std::string_view title) const {
  constexpr int kMargin = 16;
  return absl::StrFormat(
      "<svg xmlns='http://www.w3.org/2000/svg' width='%1$d' height='%2$d' "
      "viewBox='0 0 %1$d %2$d' "
      "font-family='Menlo, Consolas, DejaVu Sans Mono, monospace' "
      "font-size='%3$d'>\n"
      "<title>%4$s</title>\n<rect width='100%%' height='100%%' fill='#fff'/>\n"
      "<g transform='translate(%5$d %5$d)'>\n%6$s</g>\n</svg>\n",
      width_ + 2 * kMargin, height_ + 2 * kMargin, kFontSize, Escaped(title),
      kMargin, shapes_);
}

}  // namespace headrace::figures
