types:
  race: {names: [Tour of Arden, Coast Classic, Giro del Lago, Ronde 200, Granite GP, Three Valleys, Vuelta Norte], unnamed: 14, also: [cycling event, bike race]}
  cobbled race: {of: race, also: [has cobbles, cobblestone race]}
  rider: {names: [Luc Peeters, Nino Bassi, Eva Roos, Jon Etxeberria, Tess Moore, Kai Brandt, Ana Quiroga], unnamed: 25, also: [cyclist, racer]}
  retired rider: {of: rider, also: [is retired, former cyclist]}
  team: {names: [Velox, Aqua Nord, Team 51, Rossa Corse, skyline], also: [squad, cycling team]}
  country: {names: [Belgium, Italy, Spain, France, Colombia, Germany], also: [nation]}
  result: {unnamed: 90, also: [race result, finish record]}
relations:
  rides for: {from: rider, to: team, optional: yes, also: [member of, signed to]}
  from country: {from: [rider, team, race], to: country, also: [belongs to country, home nation]}
  mentor of: {from: rider, to: rider, most: 2, also: [mentors, coaches]}
  invites: {from: race, to: team, most: 4, also: [invited team, has invited]}
  distance: {from: race, number: [80, 300], also: [length, route km]}
  elevation gain: {from: race, number: [200, 5500], also: [total climbing, ascent]}
  held on: {from: race, date: [2024-02-01, 2024-10-31], also: [race day, event date]}
  start hour: {from: race, number: [7, 14], also: [starts at, start time]}
  age: {from: rider, number: [19, 44], also: [years of age]}
  competitor: {from: result, to: rider, also: [achieved by, finisher]}
  in race: {from: result, to: race, also: [achieved in, at event]}
  position: {from: result, number: [1, 20], also: [place, finishing rank]}
  points: {from: result, number: [0, 200], also: [points scored, score]}
