types:
  podcast: {names: [Deep Dive, Night Shift, The Money Podcast, 99 Questions, small talk, Cold Trail, Kitchen Table], unnamed: 5, also: [show, podcast series]}
  ad-free podcast: {of: podcast, also: [has no adverts, is ad-free]}
  episode: {names: [The Lost Key, Pilot, Episode 42, Cold Trail, Bitter Pills, on sleep, Last Orders, Salt and Iron], unnamed: 24, also: [instalment, podcast episode]}
  live episode: {of: episode, also: [recorded live, live recording]}
  person: {names: [Nora Quill, Dev Anand Rao, Marcus Bell, Yuki Sato, Lena Fors, Tariq Aziz], unnamed: 6, also: [speaker, individual]}
  network: {names: [Earshot, Tin Can Media, Wave 9, Lantern Audio], also: [publisher, podcast network]}
  topic: {names: [history, crime, science, cooking, finance, sport], also: [subject, theme]}
relations:
  part of: {from: episode, to: podcast, also: [episode of, aired on]}
  hosts: {from: person, to: podcast, most: 2, also: [presents, presenter of]}
  guest: {from: episode, to: person, most: 3, also: [features, interviewee]}
  about: {from: [podcast, episode], to: topic, most: 2, also: [deals with, discusses]}
  distributed by: {from: podcast, to: network, optional: yes, also: [published by, distributor]}
  spun off from: {from: podcast, to: podcast, optional: yes, also: [spin-off of, parent show]}
  duration: {from: episode, number: [8, 180], also: [running time, minutes]}
  number of downloads: {from: episode, number: [200, 900000], also: [downloads, times downloaded]}
  subscribers: {from: podcast, number: [500, 2000000], also: [number of followers, audience size]}
  released: {from: episode, date: [2018-01-01, 2024-12-31], also: [release date, came out on]}
  started: {from: podcast, year: [2008, 2018], also: [first year, running from]}
  ended: {from: podcast, optional: yes, year: [2019, 2024], also: [final year, ran until]}
  upload hour: {from: podcast, number: [0, 23], also: [drops at, posting time]}
  language: {from: podcast, text: [English, Spanish, German], also: [spoken in, recorded in]}
