import Oigsat.Basic.Group
import Oigsat.Context
import Oigsat.Theory.Rows
/-! One row for each labelling of some points. Fingerprints suggest which rows to compare. -/
namespace Oigsat

structure Live (H : Class) (points : List Nat) where
  rows : List Nat
  prints : Array Nat
  represents : Represents H points rows

variable {H : Class} {s : Setting} {points : List Nat} (c : Context H s)

/-- Puts a point into the fingerprints of these rows, or takes it out. -/
def Context.toggle (rows : List Nat) (prints : Array Nat) (x : Nat) : Array Nat :=
  rows.foldl (init := prints) fun prints h =>
    let mixed := mixHash x.toUInt64 (c.label h x).toUInt64 >>> 2
    prints.setIfInBounds h ((prints.getD h 0).toUInt64 ^^^ mixed).toNat

/-- For each of the rows, the first with its fingerprint. -/
def lookalikes (rows : List Nat) (prints : Array Nat) : Array Nat :=
  let size := 4 * rows.length + 1
  let rec find (table : Array Nat) (print slot : Nat) : Nat → Nat
    | 0 => slot
    | fuel + 1 =>
      let held := table.getD slot 0
      if held = 0 || prints.getD (held - 1) 0 = print then slot else find table print (slot + 1) fuel
  let rec fill (table firsts : Array Nat) : List Nat → Array Nat
    | [] => firsts
    | h :: rest =>
      let print := prints.getD h 0
      let slot := find table print (slot size print) size
      let held := table.getD slot 0
      if held = 0 then fill (table.setIfInBounds slot (h + 1)) firsts rest
      else fill table (firsts.setIfInBounds h (held - 1)) rest
  fill (.replicate (2 * size) 0) (.replicate prints.size prints.size) rows

/-- Leaves out the rows that repeat an earlier one. -/
def Live.thin (live : Live H points) : Live H points :=
  let firsts := lookalikes live.rows live.prints
  let repeats (h : Nat) : Bool :=
    let g := firsts.getD h h
    g < h && points.all fun x => c.label g x = c.label h x
  { live with
    rows := keep (!repeats ·) live.rows
    represents := fun h => by
      induction h using Nat.strongRecOn with
      | _ h ih =>
        intro row
        obtain ⟨g, mem, earlier, agrees⟩ := live.represents h row
        by_cases again : repeats g
        · simp only [repeats, Bool.and_eq_true, decide_eq_true_eq, List.all_eq_true, c.label_eq] at again
          obtain ⟨f, kept, before, same⟩ := ih (firsts.getD g g) (by omega) (by omega)
          exact ⟨f, kept, by omega, fun x hx => (same x hx).trans ((again.2 x hx).trans (agrees x hx))⟩
        · exact ⟨g, by simp only [keep_eq, List.mem_filter, mem, again, Bool.not_false, and_self], earlier, agrees⟩ }

def Live.of (points : List Nat) : Live H points :=
  let rows := List.range c.rows.size
  Live.thin c { rows, prints := (distinct points).foldl (c.toggle rows) (.replicate c.rows.size 0),
                represents := by simpa [rows] using represents_all }

def Live.restrict (live : Live H points) {fewer : List Nat} (subset : fewer ⊆ points) : Live H fewer :=
  { live with represents := live.represents.mono subset }

/-- The rows without point `x`, which was the only one to go. -/
def Live.without (live : Live H points) (x : Nat) {fewer : List Nat} (subset : fewer ⊆ points) : Live H fewer :=
  Live.thin c { live.restrict subset with prints := c.toggle live.rows live.prints x }

end Oigsat
