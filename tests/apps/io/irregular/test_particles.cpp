#include <bit>
#include <cmath>
#include <random>

#include "io/irregular/particles.hpp"
#include "text_fixtures.hpp"

namespace scfree::io::test {
namespace {

using Values = std::vector<double>;
using Names = std::vector<std::string>;

/// The same two atoms in each format.
constexpr const char* extended = R"(2
note="a \"Lattice=1\" b" flag Properties=velo:R:3:id:I:1:pos:R:3:species:S:1 Lattice="4 0 0 0 5 0 0 0 6" pbc="T T T"
0.1 0.2 0.3 1 1 2 3 1
-1 -2 -3d0 2 4.5 -4.5 0.5 1
)";

constexpr const char* lammps = R"(9 atoms in the title are not counted

2 atoms # two
1 atom types
-2 2 xlo xhi
0 5 ylo yhi
0 6 zlo zhi
0 0 0 xy xz yz

Masses

1 1.0 # Ar

Pair Coeffs # lj/cut

1 1 1

Atoms # atomic

70 1 0.5 0.5 0.5 1 -1 0
3 1 1 2 3

Velocities

70 -1 -2 -3
3 0.1 0.2 0.3
)";

Atoms atoms_of(std::string_view text) { return read_atoms(ScratchFolder().write("f", text)); }

std::string lammps_with(const std::string& section) {
  return "title\n2 atoms\n2 atom types\n0 4 xlo xhi\n0 5 ylo yhi\n0 6 zlo zhi\n" + section;
}

void check_pair(const std::string& text) {
  CAPTURE(text);
  const Atoms atoms = atoms_of(text);
  CHECK(atoms.positions == Values{1, 2, 3, 4.5, -4.5, 0.5});
  CHECK(atoms.velocities == Values{0.1, 0.2, 0.3, -1, -2, -3});
  CHECK(atoms.species_names == Names{"1"});
  CHECK(atoms.species == std::vector{0, 0});
  CHECK(atoms.box == std::array<double, 3>{4, 5, 6});
  CHECK(atoms.notes.empty());
}

void check_note(std::string_view text, std::string_view part) {
  const Atoms atoms = atoms_of(text);
  REQUIRE(atoms.notes.size() == 1);
  check_says(atoms.notes[0], part);
}

TEST_CASE("each format gives the same atoms, however it is saved") {
  for (const std::string& text : respellings(extended)) check_pair(text);
  for (const std::string& text : respellings(with(lammps, "9 atoms in", "Atoms in"))) {
    check_pair(text);
  }
  check_pair(lammps);
  check_pair(with(extended, "=\"4 0 0 0 5 0 0 0 6\"", " = [[4, 0, 0], [3e-16, 5, 0], [0, 0, 6]]"));
  check_pair(with(extended, "velo", "velocities"));
  check_pair(with(lammps, "-2 2 xlo xhi", "4 0 0 avec"));
}

TEST_CASE("plain XYZ has any comment, and no box") {
  for (const std::string comment : {"", "5 atoms", "it's fcc, lattice = 5.26 \"", "= [="}) {
    const Atoms atoms = atoms_of("2\n" + comment + "\nAr 1 2 3\nAr\t4\t5\t6\n");
    CHECK(atoms.positions == Values{1, 2, 3, 4, 5, 6});
    CHECK((!atoms.box && atoms.velocities.empty() && atoms.notes.empty()));
  }
}

TEST_CASE("a LAMMPS atom style comes from its comment or its columns") {
  for (const char* section :
       {"Atoms\n2 1 4 5 6\n1 2 1 2 3", "Atoms # id type x y z\n2 1 0 0 0 1 1 1\n1 2 1 2 3 0 0 0",
        "Atoms # charge\n2 1 1 4 5 6\n1 2 1 1 2 3", "Atoms\n2 1 1 4 5 6\n1 2 -1 1 2 3",
        "Atoms\n2 1 1 4 5 6\n1 1 2 1 2 3", "Atoms # bond/kk\n2 9 1 4 5 6\n1 9 2 1 2 3",
        "Atoms\n2 9 1 0.5 4 5 6\n1 9 2 -0.5 1 2 3"}) {
    INFO(std::string(section));
    const Atoms atoms = atoms_of(lammps_with(section));
    CHECK(atoms.positions == Values{1, 2, 3, 4, 5, 6});
    CHECK(atoms.species_names == Names{"1", "2"});
    CHECK(atoms.species == std::vector{1, 0});
  }
  CHECK(atoms_of(lammps_with("Atoms\n1 C 0 0 0\n2 H 1 1 1")).species_names == Names{"C", "H"});
  CHECK(atoms_of(lammps_with("Atom Type Labels\n1 C\n2 H\nAtoms\n1 C 0 0 0\n2 2 1 1 1")).count() ==
        2);
}

TEST_CASE("what a run ignores gets a note") {
  check_note(with(extended, "T T T", "T F T"), "f: pbc");
  check_note(with(extended, "id:I", "masses:R"), "masses");
  check_note(with(extended, "velo", "momenta"), "momenta");
  check_note(with(extended, "0.5 1", "0.5 Ne"), "2 species");
  check_note(std::string(extended) + extended, "first frame");
  check_note(with(lammps, "1 1.0", "1 39.9"), "masses");
  check_note("1\n\nAr 0 0 0 1 1 1\n", "columns after");
}

TEST_CASE("faulty files of atoms are refused at their line") {
  check_refusals(
      read_atoms,
      {{"Ar 0 0 0\nAr 1 1 1\n", "f:1: the file starts with \"Ar 0 0 0\", and is neither XYZ"},
       {"2\n\nAr 0 x 0\n\nAr 1 1 1\n", "f:3: expected a coordinate"},
       {with(lammps, "2 atoms", "two atoms"), "f:3: expected the number of atoms"},
       {with(lammps, "-2 2 xlo", "x 2 xlo"), "f:5: expected a bound of the box"},
       {with(lammps, "0 5 ylo", "0 5 7 ylo"), "f:6: unexpected \"7\" before ylo yhi"},
       {with(lammps, "0 0 0 xy", "0 0 1x xy"), "f:8: expected a tilt"},
       {with(lammps, "yhi", "yhi;"), "f:6: this line ends in a comma or semicolon"},
       {with(lammps, "3 1 1 2", "3 x 1 2"), "f:21: this atom's type is a word"},
       {"ITEM: TIMESTEP\n0\n", "f:1: this is a LAMMPS dump"},
       {"0\n\n", "f:1: the file has no atoms"},
       {"2000000000\n\nAr 0 0 0\n", "f:1: 2000000000 atoms cannot fit"},
       {"2\nAr 0 0 0\nAr 1 1 1\n", "f:3: the file ends after 1 of 2 atoms"},
       {"1\n\nAr 0 0 0\nAr 1 1 1\n", "f:4: this line follows the last"},
       {"1\n\nAr 0.5 0.5\n", "f:3: expected an atom"},
       {with(extended, "4 0 0 0", "4 0 0 0.1"), "f:2: triclinic"},
       {with(extended, "4 0 0 0", "-4 0 0 0"), "f:2: a side of the box is -4"},
       {with(extended, "4 0 0 0", "4 0 0"), "f:2: Lattice needs 9"},
       {with(extended, "pos:R:3", "force:R:3"), "f:2: Properties has no positions"},
       {with(extended, "pos:R:3", "pos:R:2"), "f:2: pos has 2 columns"},
       {with(extended, "id:I:1", "id:I"), "f:2: Properties is not"},
       {with(extended, "4.5 ", ""), "f:4: this atom has 7 columns"},
       {with(extended, "4.5 ", "NaN "), "f:4: \"NaN\" is not finite"},
       {with(lammps, "0 0 0 xy", "0 0 1 xy"), "f:8: triclinic"},
       {with(lammps, "0 5 ylo", "5 5 ylo"), "f:6: a side of the box is 0"},
       {with(lammps, "0 5 ylo yhi", ""), "lacks a side"},
       {with(lammps, "# atomic", "# sphere"), "f:18: atom style \"sphere\""},
       {with(lammps, "# atomic", "# full"), "f:20: an atom of style full has 7 columns"},
       {with(lammps, "2 atoms", "1 atoms"), "f:21: there are more atoms"},
       {with(lammps, "2 atoms", "3 atoms"), "f:23: expected an atom id"},
       {with(lammps, "3 1 1 2", "70 1 1 2"), "f:18: two atoms have the id 70"},
       {with(lammps, "3 1 1 2", "3 2 1 2"), "f:21: \"2\" is not an atom type"},
       {with(lammps, "3 0.1", "4 0.1"), "f:26: atom 4 is not in Atoms"},
       {with(lammps, "3 0.1", "70 0.1"), "f:26: atom 70 has a velocity already"},
       {lammps_with("Atoms\n1 1 0.5 0.5\n"), "f:8: no supported atom style has 4 columns"},
       {lammps_with("Velocities\n1 0 0 0\n2 0 0 0\n"), "f:7: Velocities comes before Atoms"},
       {"t\n1 atoms\nAtoms\n1 1 0 0 0 1 0 0\n", "f:4: image flags need a box"}});
}

TEST_CASE("atoms that are cut short are refused") {
  check_prefixes(read_atoms, extended, "\n");
  check_prefixes(read_atoms, lammps, "\n\nVelocities");
}

TEST_CASE("written atoms read back exactly") {
  const ScratchFolder folder;
  std::mt19937_64 random(1);
  Atoms atoms = fcc_lattice(7, 0.3);
  atoms.species_names = {"two \"words\"\n", ""};
  atoms.species.back() = 1;
  for (double& value : atoms.positions) {
    // One bit of the exponent is cleared, so that the value is finite.
    value = std::bit_cast<double>(random() & ~(std::uint64_t{1} << 52));
    atoms.velocities.push_back(-value / 3);
  }
  write_xyz(folder / "f", atoms);
  const Atoms back = read_atoms(folder / "f");
  CHECK(back.positions == atoms.positions);
  CHECK(back.velocities == atoms.velocities);
  CHECK(back.box == atoms.box);
  CHECK(back.species == atoms.species);
  CHECK(back.species_names == Names{"two__words__", "X"});

  write_xyz(folder / "f", atoms_of("1\n\nHe 0.1 2 -3\n"));
  CHECK(folder.read("f") == "1\nProperties=species:S:1:pos:R:3\nHe 0.1 2 -3\n");
  atoms.velocities.back() = INFINITY;
  CHECK_THROWS_AS(write_xyz(folder / "g", atoms), Error);
  atoms.velocities.pop_back();
  CHECK_THROWS_AS(write_xyz(folder / "g", atoms), Error);
  CHECK(folder.files().size() == 1);
}

TEST_CASE("an fcc lattice has the energy of LAMMPS's melt example") {
  const Atoms atoms = fcc_lattice(4, 0.8442);
  REQUIRE(atoms.count() == 256);
  double energy = 0;
  for (int first = 0; first < 256; ++first) {
    for (int second = 0; second < first; ++second) {
      double square = 0;
      for (int axis = 0; axis < 3; ++axis) {
        const double apart = atoms.positions[3 * first + axis] - atoms.positions[3 * second + axis];
        square += std::pow(std::remainder(apart, atoms.box.value()[axis]), 2);
      }
      if (square < 2.5 * 2.5) energy += 4 * (std::pow(square, -6) - std::pow(square, -3));
    }
  }
  CHECK(energy / 256 == doctest::Approx(-6.7733681).epsilon(1e-8));
  CHECK_THROWS_AS(fcc_lattice(0, 1), InputError);
  CHECK_THROWS_AS(fcc_lattice(813, 1), InputError);
  CHECK_THROWS_AS(fcc_lattice(1, 0), InputError);
}

TEST_CASE("public files of atoms are read" * doctest::skip(lacks_public_data())) {
  CHECK(read_atoms(public_data("lj/lj-1.xyz")).count() == 800);
  CHECK(read_atoms(public_data("lj/lj-4.xyz")).positions[0] == 1.077169909511);
  CHECK(read_atoms(public_data("lj/whitespaces.lmp")).positions == Values{5, 5, 5});
  check_says(refusal(read_atoms, public_data("lj/extended.xyz")), "triclinic");
}

}  // namespace
}  // namespace scfree::io::test
