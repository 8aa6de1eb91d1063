import Oigsat.Lrat
import Oigsat.Wording
open Oigsat

def usage := "usage: oigsat-check CERTIFICATE
       oigsat-check --lrat FORMULA.cnf PROOF.lrat

Exit status: 0 valid, 1 invalid, 2 unreadable or too large, 3 not decided, because a rule has no proof here."

def refuse (why : String) : IO UInt32 := IO.eprintln s!"error: {why}" *> pure 2

def conclude {α : Type} (attempt : Attempt α) (tell : α → IO UInt32) : IO UInt32 :=
  match attempt with
  | .ok result => tell result
  | .error (.invalid why) => IO.println s!"invalid: {why}" *> pure 1
  | .error (.refused why) => refuse why
  | .error (.unproved rule) => IO.println s!"not decided: this checker has no proof for {rule}" *> pure 3

def checkCertificate (content : ByteArray) : IO UInt32 :=
  conclude (Read.certificate content) fun certificate => conclude (check certificate) fun report => do
    let H := certificate.hypotheses
    let status ← match report.unproved.eraseDups with
      | [] => pure 0
      | rules => conclude (.error (.unproved (" and ".intercalate rules))) pure
    unless report.proved.isEmpty do
      IO.println (if status = 0 then "verified:" else "verified without it:")
      for sentence in H.words :: report.proved.map (·.words H) do IO.println s!"  {sentence}"
    return status

def checkRefutation (formula proof : ByteArray) : IO UInt32 :=
  conclude (readCnf formula) fun cnf => conclude (checkLrat cnf proof) fun _ => do
    IO.println s!"verified:\n  the formula of {cnf.clauses.size} clauses has no solution"
    return 0

def main (arguments : List String) : IO UInt32 := do
  try
    match arguments with
    | ["--help"] | ["-h"] => IO.println usage *> pure 0
    | ["--lrat", formula, proof] => checkRefutation (← IO.FS.readBinFile formula) (← IO.FS.readBinFile proof)
    | [path] => if path.startsWith "--" then IO.eprintln usage *> pure 2 else checkCertificate (← IO.FS.readBinFile path)
    | _ => IO.eprintln usage *> pure 2
  catch error => refuse ((toString error).replace "\n " ",")
