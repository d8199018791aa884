#include "physics/geometry/place.hpp"

#include <algorithm>
#include <numbers>
#include <numeric>
#include <set>

#include "engine/support/error.hpp"

namespace locres {
namespace {

// A surface is an edge of a solid where just one of its two sides is inside, and that side tells
// which way is out. So normals are right on holes, and buried surfaces drop out.
std::optional<Site> site_on(const Patch& surface, const Solid& region, const Solid& shape,
                            const Point& point, const Point& slack) {
  const std::optional<Point> snapped = surface.snap(point, slack);
  if (!snapped) return {};
  Point normal = surface.normal(*snapped), behind = *snapped, ahead = *snapped;
  for (int axis = 0; axis < kMaxAxes; ++axis) {
    behind[axis] -= 2 * slack[axis] * normal[axis];
    ahead[axis] += 2 * slack[axis] * normal[axis];
  }
  const bool shape_behind = shape.contains(behind), shape_ahead = shape.contains(ahead);
  const bool region_ahead = region.contains(ahead);
  if (region.contains(behind) == region_ahead || !(shape_behind || shape_ahead)) return {};

  const bool on_boundary = shape_behind != shape_ahead;
  if (on_boundary ? shape_ahead : region_ahead) {
    for (double& component : normal) component = 0 - component;
  }
  return Site{point, normal, on_boundary};
}

bool are_parallel(const Point& a, const Point& b) {
  return std::inner_product(a.begin(), a.end(), b.begin(), 0.0) > 1 - 1e-9;
}

}  // namespace

std::vector<Point> points_of(const std::vector<Site>& sites) {
  std::vector<Point> points;
  for (const Site& site : sites) points.push_back(site.point);
  return points;
}

Place::Place(Box box, std::vector<Patch> patches, Locator locate)
    : box_(std::move(box)),
      patches_(std::move(patches)),  // Shared, so that a place made of places is cheap to copy.
      locate_([shared = std::make_shared<const Locator>(std::move(locate))](
                  const Point& point, const Point& slack) { return (*shared)(point, slack); }) {
  std::erase_if(patches_, std::mem_fn(&Patch::is_empty));
  int highest = 0;
  for (const Patch& patch : patches_) highest = std::max(highest, patch.dimension());
  std::erase_if(patches_, [&](const Patch& patch) { return patch.dimension() < highest; });
}

Place Place::inside(const Box& box, const Solid& shape, const Extent& window) {
  const auto is_thin = [&](int axis) { return window[axis].lower == window[axis].upper; };
  const Locator on_edge =
      std::ranges::any_of(box.space_axes(), is_thin) ? edge(box, shape, shape).locate_ : Locator();
  const Extent extent = overlap(box.extent(), window);
  const auto locate = [=](const Point& point, const Point& slack) -> std::optional<Site> {
    if (!is_within(point, extent, slack) || !shape.covers(point, slack)) return {};
    return on_edge ? on_edge(point, slack).value_or(Site{point}) : Site{point};
  };
  Patch patch{.name = "", .extent = overlap(extent, shape.bounds)};
  for (int axis = 0; axis < box.dimensions(); ++axis) {
    if (is_thin(axis)) patch.extent[axis] = window[axis];  // it may miss the bounds by rounding
  }
  return {box, {patch}, locate};
}

Place Place::edge(const Box& box, const Solid& shape, const Solid& region) {
  const auto solids = std::make_shared<const std::pair<Solid, Solid>>(
      region, Solid{shape.contains, shape.bounds, {}});
  const auto locate = [solids](const Point& point, const Point& slack) {
    std::optional<Site> found;
    for (const Patch& surface : solids->first.surfaces) {
      const std::optional<Site> site =
          site_on(surface, solids->first, solids->second, point, slack);
      if (!site) continue;
      if (!found) found = site;
      if (found->normal && site->normal && !are_parallel(*found->normal, *site->normal)) {
        found->normal.reset();
      }
    }
    return found;
  };
  return Place(box, region.surfaces, locate).within(box.extent());
}

Place Place::within(const Extent& window) const {
  std::vector<Patch> clipped = patches_;
  for (Patch& patch : clipped) patch.extent = overlap(patch.extent, window);
  return {box_, clipped, [window, locate = locate_](const Point& point, const Point& slack) {
            return is_within(point, window, slack) ? locate(point, slack) : std::nullopt;
          }};
}

Place Place::where(Test test) const {
  return {box_, patches_,
          [test = std::move(test), locate = locate_](const Point& point, const Point& slack) {
            const std::optional<Site> site = locate(point, slack);
            return site && test(*site, slack) ? site : std::nullopt;
          }};
}

Place Place::on_patches(const std::function<bool(const Patch&)>& wanted) const {
  Place part = *this;
  std::erase_if(part.patches_, std::not_fn(wanted));
  return part;
}

Place operator+(const Place& a, const Place& b) {
  if (!a.patches_.empty() && !b.patches_.empty() && a.dimension() != b.dimension()) {
    throw InputError("places of different dimension cannot be joined: give each a condition");
  }
  std::vector<Patch> patches = a.patches_;
  patches.insert(patches.end(), b.patches_.begin(), b.patches_.end());
  return {a.box_, patches,
          [in_a = a.locate_, in_b = b.locate_](const Point& point, const Point& slack) {
            const std::optional<Site> site = in_a(point, slack);
            return site ? site : in_b(point, slack);
          }};
}

Place operator-(const Place& a, const Place& b) {
  return a.where([in_b = b.locate_](const Site& site, const Point& slack) {
    return !in_b(site.point, slack);
  });
}

Place operator&(const Place& a, const Place& b) {
  return {a.box_, a.dimension() < b.dimension() ? a.patches_ : b.patches_,
          [in_a = a.locate_, in_b = b.locate_](const Point& point, const Point& slack) {
            const std::optional<Site> first = in_a(point, slack);
            const std::optional<Site> second = first ? in_b(point, slack) : std::nullopt;
            return second && first && first->normal ? first : second;
          }};
}

std::optional<double> Place::pin(int axis) const {
  if (patches_.empty()) return {};
  const double value = patches_.front().extent[axis].lower;
  const auto holds = [&](const Patch& patch) {
    return patch.extent[axis].lower == value && patch.extent[axis].upper == value;
  };
  return std::ranges::all_of(patches_, holds) ? std::optional(value) : std::nullopt;
}

bool Place::is_drawn_from(const Point& point) const {
  const Point slack = box_.slack(kRounding);
  return std::ranges::any_of(
      patches_, [&](const Patch& patch) { return patch.snap(point, slack).has_value(); });
}

bool Place::draw(int count, Sampler sampler, Random random, int patience,
                 const Visitor& visit) const {
  const Point slack = box_.slack(kRounding);
  // Where patches overlap, the first has the point, or it would be drawn twice as often.
  const auto offer = [&](std::size_t index, const Point& unit) {
    const Point point = patches_[index].at(unit);
    const auto has_it = [&](const Patch& patch) { return patch.snap(point, slack).has_value(); };
    const std::optional<Site> site = locate_(point, slack);
    if (!site || std::ranges::any_of(std::span(patches_).first(index), has_it)) return false;
    visit(*site);
    return true;
  };
  if (dimension() == 0) {
    for (std::size_t i = 0; i < patches_.size(); ++i) offer(i, {});
    return true;
  }

  std::vector<double> ends;  // of each patch's stretch of the total measure
  for (const Patch& patch : patches_) ends.push_back(patch.measure());
  std::partial_sum(ends.begin(), ends.end(), ends.begin());
  std::vector<std::function<Point()>> units(patches_.size());
  double spot = patches_.size() > 1 ? random.uniform() : 0;
  for (int found = 0, misses = 0; found < count;) {
    // Steps of the golden ratio share the draws among the patches more evenly than chance would.
    spot += std::numbers::phi - (spot + std::numbers::phi >= 2 ? 2 : 1);
    const std::size_t i = std::ranges::lower_bound(ends, spot * ends.back()) - ends.begin();
    if (!units[i]) {
      const int share = static_cast<int>(std::ceil(count * (patches_[i].measure() / ends.back())));
      units[i] = unit_points(sampler, box_.dimensions(), std::max(share, 1), random);
    }
    misses = offer(i, units[i]()) ? (++found, 0) : misses + 1;
    if (misses > patience) return false;
  }
  return true;
}

void Place::sample(int count, Sampler sampler, Random random, const Visitor& visit) const {
  if (!draw(count, sampler, random, 10'000'000, visit)) {
    throw InputError("this place is too thin to draw points in");
  }
}

std::vector<std::pair<std::string, Place>> Place::faces() const {
  std::vector<std::pair<std::string, Place>> faces;
  std::set<std::string> seen{""};
  for (const Patch& first : patches_) {
    if (!seen.insert(first.name).second) continue;
    Place face = on_patches([&](const Patch& patch) { return patch.name == first.name; });
    if (!face.survey(1).empty()) faces.emplace_back(first.name, std::move(face));
  }
  return faces;
}

std::vector<Site> Place::survey(int count) const {
  constexpr int fewest = 4, patience = 20'000;
  std::vector<Site> sites;
  draw(std::max(count, fewest), Sampler::sobol, Random(0, "survey"), patience,
       [&](const Site& site) { sites.push_back(site); });
  if (dimension() > 0)
    sites.resize(sites.size() < fewest ? 0 : std::min<std::size_t>(sites.size(), count));
  return sites;
}

}  // namespace locres
