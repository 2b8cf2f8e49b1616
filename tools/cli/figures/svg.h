// The few shapes that the figures need, in whole pixels.

#ifndef HEADRACE_TOOLS_CLI_FIGURES_SVG_H_
#define HEADRACE_TOOLS_CLI_FIGURES_SVG_H_

#include <string>
#include <string_view>

namespace headrace::figures {

struct Colour {
  double red = 0, green = 0, blue = 0;  // From 0 to 1.
};

inline constexpr Colour kInk = {0.12, 0.14, 0.16};
inline constexpr Colour kFaint = {0.55, 0.58, 0.62};
inline constexpr Colour kPaper = {1, 1, 1};

struct Point {
  int x = 0, y = 0;
};

// All text is of one monospaced size, so that its width is known.
inline constexpr int kLineHeight = 20;
int TextWidth(std::string_view text);

// Shapes, and the box from the origin that holds them.
class Drawing {
 public:
  int width() const { return width_; }
  int height() const { return height_; }

  void Box(Point corner, Point size, Colour fill, bool dashed = false);
  void Line(Point from, Point to, Colour colour);
  void Dot(Point centre, Colour fill);

  // One line, whose top is at `at`. Any bytes are safe in `text`.
  void Text(Point at, std::string_view text, Colour colour = kInk);
  void CentredText(Point at, std::string_view text, Colour colour = kInk);

  void Place(Point corner, const Drawing& other);

  // Has a white background, so that it is legible on a dark page too.
  std::string ToSvg(std::string_view title) const;

 private:
  void Reach(Point point);
  void AddText(Point at, std::string_view text, Colour colour, bool centred);

  std::string shapes_;
  int width_ = 0, height_ = 0;
};

}  // namespace headrace::figures

#endif  // HEADRACE_TOOLS_CLI_FIGURES_SVG_H_
