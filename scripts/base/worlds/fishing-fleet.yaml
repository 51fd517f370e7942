types:
  boat: {names: [Girl Maureen, Northern Dawn, PZ 198, Silver Boat, kittiwake, Good Intent, Marlin, Two Brothers], unnamed: 10, also: [vessel, fishing boat]}
  freezer boat: {of: boat, also: [has a freezer, freezer vessel]}
  skipper: {names: [Ewan Baird, Sigrid Moe, Paulo Neves, Kit Trelawny, Anya Roos], unnamed: 4, also: [captain, master]}
  port: {names: [Newlyn, Vigo, Peterhead, Bergen, Port Ellen], also: [harbour, fishing port]}
  fish: {names: [cod, haddock, mackerel, hake, monkfish, Marlin, herring], also: [species, fish species]}
  overfished: {of: fish, also: [is overfished, depleted species]}
  landing: {unnamed: 50, also: [catch record, haul]}
relations:
  based at: {from: [boat, skipper], to: port, also: [home port, works out of]}
  commands: {from: skipper, to: boat, most: 2, also: [skipper of, in charge of]}
  licensed for: {from: boat, to: fish, most: 3, also: [may catch, has a permit for]}
  preys on: {from: fish, to: fish, most: 3, also: [eats, predator of]}
  landed by: {from: landing, to: boat, also: [catching vessel, brought in by]}
  catch: {from: landing, to: fish, also: [species landed, consists of]}
  unloaded at: {from: landing, to: port, also: [place of landing, put ashore at]}
  tonnes: {from: landing, number: [1, 90], also: [weight, quantity]}
  landed on: {from: landing, date: [2022-01-01, 2024-12-31], also: [date, day of landing]}
  length: {from: boat, number: [8, 70], also: [metres overall, hull length]}
  number of crew: {from: boat, number: [2, 24], also: [crew size, hands]}
  built: {from: boat, year: [1970, 2022], also: [launch year, year of construction]}
  price per kilo: {from: fish, number: [1.0, 18.0], also: [market price, sells for]}
  auction hour: {from: port, number: [0, 23], also: [market opens at, sale time]}
