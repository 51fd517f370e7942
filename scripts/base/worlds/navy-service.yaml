types:
  sailor: {names: [Jack Amory, Rosa Quill, Tariq Noor, Ewan Muir, Hilda Strand, Drake, Pete Okafor, Lin Zhou], unnamed: 12, also: [service member, serviceperson]}
  decorated: {of: sailor, also: [has a medal, decorated sailor]}
  reservist: {of: sailor, also: [is in the reserve, reserve sailor]}
  ship: {names: [Resolute, Sea Wasp, K-19, Drake, Valiant II, north star, Tempest], unnamed: 5, also: [vessel, warship]}
  nuclear-powered: {of: ship, also: [has a reactor, nuclear vessel]}
  base: {names: [Port Ellis, Scapa, Dock 6, Cape Marrow, Greyhaven Base], also: [naval base, naval station]}
  posting: {unnamed: 50, also: [tour of duty, assignment]}
relations:
  stationed at: {from: [sailor, ship], to: base, also: [home base, attached to]}
  reports to: {from: sailor, to: sailor, optional: yes, also: [superior, serves under]}
  escorted: {from: ship, to: ship, most: 3, also: [has guarded, gave escort to]}
  rank: {from: sailor, text: [seaman, petty officer, lieutenant, commander, admiral], also: [grade, holds rank]}
  date of birth: {from: sailor, date: [1955-01-01, 1990-12-31], also: [born on, birth date]}
  length: {from: ship, number: [40, 330], also: [metres overall, hull length]}
  displacement: {from: ship, number: [400, 90000], also: [tonnage, weight in tons]}
  top speed: {from: ship, number: [14, 40], also: [knots, maximum speed]}
  number of guns: {from: ship, number: [0, 24], also: [gun count, guns carried]}
  person posted: {from: posting, to: sailor, also: [held by, appointee]}
  aboard: {from: posting, to: ship, also: [served on, unit]}
  duty: {from: posting, text: [navigator, cook, engineer, gunner, medic], also: [job, served as]}
  from year: {from: posting, year: [2000, 2014], also: [began, start year]}
  until year: {from: posting, year: [2015, 2025], also: [ended, end year]}
