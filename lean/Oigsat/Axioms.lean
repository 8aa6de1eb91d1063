import Oigsat.Check
import Oigsat.Figure1
import Oigsat.Lrat
/-! The build fails unless the theorems rest on Lean's three standard axioms alone. -/
open Oigsat

/-- info: 'Oigsat.check_sound' depends on axioms: [propext, Classical.choice, Quot.sound] -/
#guard_msgs in #print axioms check_sound

/-- info: 'Oigsat.checkLrat' depends on axioms: [propext, Classical.choice, Quot.sound] -/
#guard_msgs in #print axioms checkLrat

/-- info: 'Oigsat.Figure1.deterministic_needs_exactly_one' depends on axioms: [propext, Classical.choice, Quot.sound] -/
#guard_msgs in #print axioms Figure1.deterministic_needs_exactly_one

/-- info: 'Oigsat.Figure1.randomized_needs_exactly_two_thirds' depends on axioms: [propext, Classical.choice, Quot.sound] -/
#guard_msgs in #print axioms Figure1.randomized_needs_exactly_two_thirds
