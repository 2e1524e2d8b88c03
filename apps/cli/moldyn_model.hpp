// The physics of `scfree moldyn`, from its flags and from what its file says.
#pragma once

#include <string>

#include "cli/command.hpp"
#include "cli/ignore_flag.hpp"
#include "io/atoms/particles.hpp"
#include "solvers/moldyn/moldyn.hpp"
#include "solvers/moldyn/units.hpp"

namespace scfree::cli {

/// Each number is negative unless it is given.
struct ModelFlags {
  double epsilon = -1;
  double sigma = -1;
  double mass = -1;
  double cutoff = -1;
  double skin = -1;
  double dt = -1;
  std::string units;
  IgnoreFlag ignored;

  void declare(Flags& flags);
  /// Throws `InputError` for a value that no run could have.
  void check() const;
};

struct Model {
  moldyn::Settings settings;  ///< With no box. Its mass is in the units of energy and speed.
  moldyn::Units units = moldyn::consistent_units;
  double mass = 1;  ///< In `units`.
  /// Whether the file or a flag gives it, in the place of a default.
  bool has_sigma = false;
  bool has_mass = false;
  bool has_cutoff = false;
  bool has_units = false;

  bool is_reduced() const {
    return settings.epsilon == 1 && settings.sigma == 1 && settings.mass == 1;
  }
  /// What a file must say for a run to go on with this model.
  io::StatedModel stated() const;
};

/// A flag overrules the file, and what neither gives is as in reduced units. Throws `InputError`,
/// with the flags that settle it, if a run of like atoms would leave out anything of `file`.
Model settle_model(const ModelFlags& flags, const std::string& file, const io::Atoms& atoms);

/// Leaves `atoms` with the velocities that its file gives, in either way, and with no momenta.
/// Throws `InputError` if the file gives both, momenta but no mass, or velocities in doubtful
/// units.
void settle_velocities(const ModelFlags& flags, const Model& model, const std::string& file,
                       io::Atoms& atoms);

/// Throws `InputError` if sigma is the default, and the atoms lie as if it were not.
void check_length_unit(const Model& model, const std::string& file, double min_distance);

}  // namespace scfree::cli
