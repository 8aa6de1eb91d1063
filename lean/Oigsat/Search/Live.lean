import Oigsat.Basic.Group
import Oigsat.Context
import Oigsat.Theory.Rows
/-! One row for each labelling of some points. Fingerprints suggest which rows to compare. -/
namespace Oigsat

structure Live (H : Class) (points : List Nat) where
  rows : Array Nat
  prints : Array Nat
  represents : Represents H points rows.toList

variable {H : Class} {s : Setting} {points : List Nat} (c : Context H s)

/-- Puts a point into the fingerprints of the rows, or takes it out. -/
def Context.toggle (rows prints : Array Nat) (x : Nat) : Array Nat :=
  let (column, factor) := (c.column x, mixHash x.toUInt64 1 ||| 1)
  prints.mapIdx fun i print => (print.toUInt64 ^^^ (((column.getD (rows.getD i 0) 0).toUInt64 * factor) >>> 2)).toNat

/-- For each fingerprint, the first position that has it. -/
def lookalikes (prints : Array Nat) : Array Nat :=
  let rec fill (i : Nat) (table firsts : Array Nat) : Array Nat :=
    if inside : i < prints.size then
      let slot := probe prints table prints[i]
      let first := min i (table.getD slot i)
      fill (i + 1) (table.setIfInBounds slot first) (firsts.push first)
    else firsts
  fill 0 (.replicate (2 * prints.size + 16) prints.size) (.emptyWithCapacity prints.size)

def agreeOn (column earlier later : Array Nat) : Nat → Bool
  | 0 => true
  | j + 1 => column.getD (earlier.getD j 0) 0 = column.getD (later.getD j 0) 0 && agreeOn column earlier later j

theorem agreeOn_sound {column earlier later : Array Nat} {n j : Nat} (agree : agreeOn column earlier later n) (below : j < n) :
    column.getD (earlier.getD j 0) 0 = column.getD (later.getD j 0) 0 := by
  induction below with
  | refl => exact of_decide_eq_true (Bool.and_eq_true_iff.1 agree).1
  | step _ ih => exact ih (Bool.and_eq_true_iff.1 agree).2

/-- Leaves out the rows that repeat an earlier one. -/
def Live.thin (live : Live H points) : Live H points :=
  let twins := lookalikes live.prints
  let row (i : Nat) := live.rows.getD i 0
  let twin (i : Nat) := row (twins.getD i i)
  let all := Array.range live.rows.size
  let repeats := all.filter fun i => twin i < row i
  let kept := all.filter fun i => row i ≤ twin i
  let later := repeats.map row
  let earlier := repeats.map twin
  if same : points.all fun x => agreeOn (c.column x) earlier later later.size then
    { rows := kept.map row
      prints := kept.map (live.prints.getD · 0)
      represents := fun h => by
        induction h using Nat.strongRecOn with
        | _ h ih =>
          intro inside
          obtain ⟨_, mem, before, agrees⟩ := live.represents h inside
          obtain ⟨i, listed, rfl⟩ := Array.getElem_of_mem (Array.mem_toList_iff.1 mem)
          rw [show live.rows[i] = row i from Array.getElem_eq_getD 0] at before agrees
          have among {p : Nat → Bool} (yes : p i) : i ∈ all.filter p := Array.mem_filter.2 ⟨Array.mem_range.2 listed, yes⟩
          by_cases again : twin i < row i
          · obtain ⟨f, found, earliest, alike⟩ := ih (twin i) (by omega) (by omega)
            refine ⟨f, found, by omega, fun x hx => (alike x hx).trans (Eq.trans ?_ (agrees x hx))⟩
            obtain ⟨j, within, eq⟩ := Array.getElem_of_mem (show i ∈ repeats from among (decide_eq_true again))
            have := agreeOn_sound (List.all_eq_true.1 same x hx) (j := j) (by simpa [later] using within)
            simp only [Context.column, c.copied] at this
            simpa [later, earlier, within, eq] using this
          · exact ⟨_, Array.mem_toList_iff.2 (Array.mem_map_of_mem (among (decide_eq_true (Nat.le_of_not_lt again)))), before, agrees⟩ }
  else live

def Live.of (points : List Nat) : Live H points :=
  let rows := Array.range c.size
  Live.thin c { rows, prints := (distinct points).foldl (c.toggle rows) (.replicate c.size 0),
                represents := by simpa [rows] using represents_all }

def Live.restrict (live : Live H points) {fewer : List Nat} (subset : fewer ⊆ points) : Live H fewer :=
  { live with represents := live.represents.mono subset }

/-- The rows without point `x`, which was the only one to go. -/
def Live.without (live : Live H points) (x : Nat) {fewer : List Nat} (subset : fewer ⊆ points) : Live H fewer :=
  Live.thin c { live.restrict subset with prints := c.toggle live.rows live.prints x }

end Oigsat
