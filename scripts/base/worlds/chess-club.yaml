types:
  player: {names: [Mira Kovac, Alan Petrie, Deepa Rao, Gus Lindqvist, knightowl77, Tariq Aziz, Olga Benes, Sam Yee, Bird], unnamed: 7, also: [member, chess player]}
  junior: {of: player, also: [youth player, is a junior]}
  titled player: {of: player, also: [holds a title, master]}
  team: {names: [Rooks A, The Gambiteers, Team 3, pawn stars], also: [squad, side]}
  opening: {names: [Sicilian, Ruy Lopez, Caro-Kann, London System, Bird, Dutch], also: [chess opening, opening line]}
  tournament: {names: [Spring Open, Winter Blitz, Harlow Cup, Rapid 2023, Club Championship], unnamed: 2, also: [event, competition]}
  online tournament: {of: tournament, also: [is played online, internet event]}
  entry: {unnamed: 44, also: [tournament result, participation]}
relations:
  plays for: {from: player, to: team, optional: yes, also: [is on, member of]}
  has beaten: {from: player, to: player, most: 4, also: [defeated, won against]}
  favours: {from: player, to: opening, most: 3, also: [repertoire, likes to play]}
  led by: {from: [team, tournament], to: player, also: [person in charge, headed by]}
  rating: {from: player, number: [800, 2500], also: [Elo, strength]}
  born: {from: player, year: [1945, 2016], also: [birth year, year of birth]}
  begins: {from: tournament, date: [2023-01-01, 2024-05-31], also: [start date, first day]}
  ends: {from: tournament, date: [2023-02-01, 2024-06-30], also: [end date, last day]}
  number of rounds: {from: tournament, number: [3, 11], also: [rounds, round count]}
  fee: {from: tournament, number: [2, 60], also: [cost to enter, price]}
  entrant: {from: entry, to: player, also: [competitor, achieved by]}
  played in: {from: entry, to: tournament, also: [at event, for competition]}
  points: {from: entry, number: [0, 11], also: [score, points scored]}
  prize money: {from: entry, number: [10, 500], optional: yes, also: [winnings, payout]}
