types:
  star: {names: [Sirius, Vega, Tau Ceti, Kepler-22, Proxima, Altair, HD 40307, Rigel, Deneb], unnamed: 8, also: [sun, stellar object]}
  variable star: {of: star, also: [variable]}
  planet: {names: [Tavros, Kepler-22b, Ymira, Osiris, Dagon, Halla, gj 581c, Brahe, Nerith], unnamed: 18, also: [exoplanet, world]}
  habitable planet: {of: planet, also: [is habitable, habitable]}
  moon: {names: [Pell, Ixa, Minor Tam, Orrin, S-2019], unnamed: 20, also: [natural satellite, satellite]}
  constellation: {names: [Orion, Lyra, Cygnus, Cetus, Aquila, Draco], also: [star pattern]}
  astronomer: {names: [Vera Okafor, Liam Strand, Brahe, Yuki Mori, Ana Beltran, Paul Weiss], unnamed: 3, also: [scientist, observer]}
relations:
  orbits: {from: planet, to: star, also: [host star, revolves around]}
  has moon: {from: planet, to: moon, most: 4, also: [moons, natural satellites]}
  in: {from: star, to: constellation, also: [lies in, located in]}
  discovered by: {from: [planet, moon], to: astronomer, most: 2, also: [discoverer, found by]}
  student of: {from: astronomer, to: astronomer, optional: yes, also: [studied under, doctoral advisor]}
  mass: {from: [planet, star], number: [0.1, 90.0], also: [weight]}
  radius: {from: [planet, moon], number: [100, 70000], also: [size, radius in km]}
  distance: {from: star, number: [4, 2000], also: [distance from Earth, light years away]}
  temperature: {from: [star, planet], number: [50, 12000], also: [surface temperature, temp in kelvin]}
  orbital period: {from: planet, number: [1, 900], also: [days per orbit, length of year]}
  discovery year: {from: [planet, moon], year: [1989, 2023], also: [discovered in, year found]}
  last observed: {from: star, date: [2023-01-01, 2023-12-31], also: [date of last observation, last seen on]}
  colour: {from: star, text: [red, blue, yellow, white, orange], also: [color, hue]}
  composition: {from: planet, text: [rock, gas, ice, iron], also: [made of, main material]}
