types:
  element: {names: [hydrogen, oxygen, carbon, sodium, chlorine, iron, sulfur, nitrogen, copper, mercury, uranium, neon], unnamed: 10, also: [chemical element]}
  metal: {of: element, also: [metallic element, is metallic]}
  radioactive element: {of: element, also: [is radioactive, unstable element]}
  compound: {names: [water, ammonia, table salt, ethanol, CO2, benzene, H2SO4, rust, acetone, methane], unnamed: 14, also: [chemical compound, molecule]}
  toxic compound: {of: compound, also: [poisonous, is toxic]}
  chemist: {names: [Ada Voss, Emil Brandt, Noor Salim, Kenji Abe, Lucie Faure, Piet Smit], unnamed: 4, also: [scientist, researcher]}
  application: {names: [fertiliser, fuel, cleaning, medicine, dyeing, welding], also: [use, purpose]}
relations:
  contains: {from: compound, to: element, most: 4, also: [made of, constituent]}
  discovered: {from: chemist, to: [element, compound], most: 5, also: [discoverer of, first isolated]}
  used for: {from: [compound, element], to: application, most: 2, also: [applied in, serves for]}
  precursor of: {from: compound, to: compound, most: 2, also: [converted into, feedstock for]}
  reacts with: {from: element, to: element, most: 2, symmetric: yes, also: [reactive with, combines with]}
  student of: {from: chemist, to: chemist, optional: yes, also: [studied under, mentor]}
  atomic number: {from: element, number: [1, 100], also: [number of protons, proton count]}
  melting point: {from: [element, compound], number: [-200, 1800], also: [melts at, melting temperature]}
  boiling point: {from: [element, compound], number: [-150, 3000], also: [boils at, boiling temperature]}
  density: {from: [element, compound], number: [0.1, 20.0], also: [specific mass, grams per cubic centimetre]}
  molar mass: {from: compound, number: [16, 340], also: [molecular weight, formula weight]}
  year of discovery: {from: element, year: [1660, 1950], also: [found in, known since]}
  state: {from: [element, compound], text: [solid, liquid, gas], also: [phase, physical form]}
  nationality: {from: chemist, text: [German, French, Dutch, Japanese], also: [citizenship]}
