import Oigsat.Context
import Oigsat.Theory.Samples
import Std.Data.HashMap
/-! Recognizing points that split the rows alike. -/
namespace Oigsat
variable {H : Class} {s : Setting} (c : Context H s)

/-- What matters about a point when the rows come in some order. It only suggests which points to compare. -/
def Context.pattern (order : Array Nat) (x : Nat) : Array Nat := Id.run do
  if s.loss.isSome then return order.map (c.label · x)
  let mut (names, fresh, pattern) := (Array.replicate H.labels.length 0, 1, #[])
  for h in order do
    let y := c.label h x
    if names[y]! = 0 && some y ≠ s.undefined then
      (names, fresh) := (names.set! y fresh, fresh + 1)
    pattern := pattern.push names[y]!
  return pattern

def Context.patterns : Array (Array Nat) := tabulate H.points.length (c.pattern (.range c.size))

/-- For each pattern, the first point that has it. -/
def firstPoints (patterns : Array (Array Nat)) : Std.HashMap (Array Nat) Nat :=
  patterns.zipIdx.foldl (fun table (pattern, x) => table.insertIfNew pattern x) {}

/-- A table that undoes `f` on the items, if any does. -/
def inverse (f : Nat → Nat) (items : List Nat) (size : Nat) : Array Nat :=
  items.foldl (fun table x => table.setIfInBounds (f x) x) (.replicate size 0)

def Context.checkAlike (other : Nat → Nat) (x z : Nat) : Checked (Alike H s other x z) := do
  let why := "a symmetry does not keep the class"
  if plain : s.loss = none then
    let rows := (List.range c.size).filter fun h => some (c.label h x) ≠ s.undefined
    let here := inverse (c.label · x) rows H.labels.length
    let there := inverse (fun h => c.label (other h) z) rows H.labels.length
    let ⟨matching⟩ ← require (rows.all fun h => some (c.label (other h) z) ≠ s.undefined ∧
      c.label (other (here.getD (c.label h x) 0)) z = c.label (other h) z ∧
      c.label (there.getD (c.label (other h) z) 0) x = c.label h x) why
    return ⟨by
      have mem (h : Nat) : h ∈ rows ↔ h < H.rows.length ∧ some (H.label h x) ≠ s.undefined := by simp [rows]
      simp only [List.all_eq_true, decide_eq_true_eq, c.label_eq] at matching
      obtain ⟨rename, renames, agrees⟩ := exists_renaming (H := H) plain
        (rows.map fun h => (H.label h x, H.label (other h) z))
        (List.forall_mem_map.2 fun h hh =>
          ⟨mem_labels.2 ⟨c.sane.label_lt .., ((mem h).1 hh).2⟩, mem_labels.2 ⟨c.sane.label_lt .., (matching h hh).1⟩⟩)
        (List.forall_mem_map.2 fun h a => List.forall_mem_map.2 fun g b => by
          dsimp only
          exact ⟨fun eq => by rw [← (matching h a).2.1, eq, (matching g b).2.1],
            fun eq => by rw [← (matching h a).2.2, eq, (matching g b).2.2]⟩)
      exact ⟨rename, renames, fun h row known =>
        (List.forall_mem_map.1 agrees h ((mem h).2 ⟨row, (mem_labels.1 known).2⟩)).symm⟩⟩
  else
    let ⟨same⟩ ← require ((List.range c.size).all fun h => c.label (other h) z = c.label h x) why
    return ⟨id, ⟨by simp, by simp, by simp⟩, fun h row _ => by
      simpa using List.all_eq_true.1 same h (by simpa using row)⟩

end Oigsat
