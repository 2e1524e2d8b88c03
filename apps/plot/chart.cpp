#include "plot/chart.hpp"

#include <algorithm>
#include <cmath>

#include "plot/text.hpp"

namespace scfree::plot {
namespace {

// In pixels.
constexpr double page_width = 900;
constexpr double page_height = 600;
constexpr double margin = 20;
constexpr double below_titles = 76;
constexpr double above_x_axis = page_height - 64;
constexpr double title_size = 18;
constexpr double label_size = 14;
constexpr double small_size = 12;
constexpr double legend_indent = 46;
constexpr double legend_pitch = 20;
constexpr double bar_indent = 28;
constexpr double bar_width = 18;
constexpr double shortest_bar = 280;

constexpr double widest_caption = 17;  // In ems.

double widest_label(const Axis& axis) {
  double ems = 0;
  for (const Tick& tick : axis.ticks) ems = std::max(ems, text_width(tick.label));
  return std::ceil(ems * small_size);
}

double legend_width(const std::vector<LegendEntry>& legend) {
  if (legend.empty()) return margin;  // The last tick's label may overhang.
  double ems = 0;
  for (const LegendEntry& entry : legend) ems = std::max(ems, text_width(entry.caption));
  return std::ceil(legend_indent + std::min(ems, widest_caption) * small_size);
}

double colour_bar_width(const ColourBar& bar) {
  return bar_indent + bar_width + 9 + widest_label(bar.axis) + 1.5 * label_size;
}

/// The ticks mean nothing without the offset, so only the title is shortened.
std::string heading_of(const Axis& axis, double pixels) {
  return escape(shorten(axis.title, pixels / label_size - text_width(axis.offset))) + axis.offset;
}

}  // namespace

Chart::Chart(const Frame& frame)
    : x_(frame.x.extent),
      y_(frame.y.extent),
      left_(margin + 2.5 * label_size + widest_label(frame.y)),
      right_(page_width - margin -
             (frame.colour_bar ? colour_bar_width(*frame.colour_bar) : legend_width(frame.legend))),
      top_(below_titles + frame.headroom),
      bottom_(above_x_axis) {
  if (frame.aspect > 0) {
    right_ = std::min(right_, std::round(left_ + (bottom_ - top_) * frame.aspect));
    bottom_ = std::min(bottom_, std::round(top_ + (right_ - left_) / frame.aspect));
  }
  draw_page(frame);
  draw_x_axis(frame.x);
  draw_y_axis(frame.y);
  add(R"(<path d="M{} {}V{}H{}" fill="none" stroke="#555"/>)", left_, top_, bottom_, right_);
  draw_legend(frame.legend);
  if (frame.colour_bar) draw_colour_bar(*frame.colour_bar);
}

double Chart::x(Value value) const {
  return left_ + (right_ - left_) * static_cast<double>((value - x_.low) / x_.length());
}

double Chart::y(Value value) const {
  return bottom_ + (top_ - bottom_) * static_cast<double>((value - y_.low) / y_.length());
}

void Chart::draw_page(const Frame& frame) {
  const double room = page_width - margin - left_;
  const double bold_size = 1.15 * title_size;
  const std::string title = escape(shorten(frame.title, room / bold_size));
  add(R"(<?xml version="1.0" encoding="UTF-8"?>)");
  add(R"(<svg xmlns="http://www.w3.org/2000/svg" width="{0}" height="{1}" viewBox="0 0 {0} {1}" )"
      R"(font-family="Helvetica, Arial, sans-serif" font-size="{2}" fill="#222">)",
      page_width, page_height, small_size);
  add("<title>{}</title>", title);
  add(R"(<rect width="{}" height="{}" fill="white"/>)", page_width, page_height);
  add(R"(<text class="title" x="{}" y="34" font-size="{}" font-weight="bold">{}</text>)", left_,
      title_size, title);
  add(R"(<text class="subtitle" x="{}" y="56" font-size="{}" fill="#666">{}</text>)", left_,
      label_size, escape(shorten(frame.subtitle, room / label_size)));
}

void Chart::draw_x_axis(const Axis& axis) {
  // Labels that are too wide to stand side by side skip ticks.
  const double label_pitch = widest_label(axis) + small_size / 2;
  double next_label = 0;
  for (const Tick& tick : axis.ticks) {
    const double at = x(tick.value);
    add(R"(<path d="M{:.2f} {}V{}" stroke="#e8e8e8"/>)", at, top_, bottom_);
    add(R"(<path d="M{:.2f} {}v5" stroke="#555"/>)", at, bottom_);
    if (at < next_label) continue;
    next_label = at + label_pitch;
    add(R"(<text class="x-tick" x="{:.2f}" y="{}" text-anchor="middle">{}</text>)", at,
        bottom_ + 20, tick.label);
  }
  add(R"(<text class="x-label" x="{}" y="{}" font-size="{}" text-anchor="middle">{}</text>)",
      (left_ + right_) / 2, bottom_ + 44, label_size, heading_of(axis, right_ - left_));
}

void Chart::draw_y_axis(const Axis& axis) {
  for (const Tick& tick : axis.ticks) {
    const double at = y(tick.value);
    add(R"(<path d="M{} {:.2f}H{}" stroke="#e8e8e8"/>)", left_, at, right_);
    add(R"(<path d="M{} {:.2f}h-5" stroke="#555"/>)", left_, at);
    add(R"(<text class="y-tick" x="{}" y="{:.2f}" dy="4" text-anchor="end">{}</text>)", left_ - 9,
        at, tick.label);
  }
  add(R"svg(<text class="y-label" transform="rotate(-90)" x="{}" y="{}" font-size="{}" )svg"
      R"(text-anchor="middle">{}</text>)",
      -(top_ + bottom_) / 2, margin + label_size, label_size, heading_of(axis, bottom_ - top_));
}

void Chart::draw_legend(const std::vector<LegendEntry>& legend) {
  double at = below_titles + legend_pitch / 2;
  for (const LegendEntry& entry : legend) {
    add(R"svg(<g transform="translate({} {})">{}</g>)svg", right_ + legend_indent - 18, at,
        entry.symbol);
    add(R"(<text class="caption" x="{}" y="{}" dy="4">{}</text>)", right_ + legend_indent, at,
        escape(shorten(entry.caption, widest_caption)));
    at += legend_pitch;
  }
}

void Chart::draw_colour_bar(const ColourBar& bar) {
  add(R"(<linearGradient id="colours" x1="0" y1="1" x2="0" y2="0">)");
  for (std::size_t i = 0; i < bar.colours.size(); ++i) {
    add(R"(<stop offset="{:.4f}" stop-color="{}"/>)", i / (bar.colours.size() - 1.0),
        bar.colours[i]);
  }
  add("</linearGradient>");
  const double height = std::max(bottom_ - top_, shortest_bar);
  const double edge = right_ + bar_indent + bar_width;
  add(R"svg(<rect class="colour-bar" x="{}" y="{}" width="{}" height="{}" fill="url(#colours)"/>)svg",
      edge - bar_width, top_, bar_width, height);
  const Extent& extent = bar.axis.extent;
  for (const Tick& tick : bar.axis.ticks) {
    const double at =
        top_ + height * static_cast<double>((extent.high - tick.value) / extent.length());
    add(R"(<path d="M{} {:.2f}h5" stroke="#555"/>)", edge, at);
    add(R"(<text class="colour-tick" x="{}" y="{:.2f}" dy="4">{}</text>)", edge + 9, at,
        tick.label);
  }
  add(R"svg(<text class="colour-label" transform="rotate(-90)" x="{}" y="{}" font-size="{}" )svg"
      R"(text-anchor="middle">{}</text>)",
      -(top_ + height / 2), right_ + colour_bar_width(bar), label_size,
      heading_of(bar.axis, height));
}

}  // namespace scfree::plot
