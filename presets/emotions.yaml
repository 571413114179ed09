# In the vector's order, each with the weight that the makers' own page multiplies it by.
axes:
  happy: 0.9375
  angry: 0.875
  sad: 1
  afraid: 1
  disgusted: 0.9375
  melancholic: 0.9375
  surprised: 0.6875
  calm: 0.5625
# The speaker's own emotion gets 1 minus the sum, so a larger sum wears the voice away.
largest_sum: 0.8
presets:
  happy: {happy: 0.8}
  angry: {angry: 0.85}
  sad: {sad: 0.75}
  afraid: {afraid: 0.75}
  disgusted: {disgusted: 0.75}
  melancholic: {melancholic: 0.75}
  surprised: {surprised: 0.95}
  calm: {calm: 1}
  excited: {happy: 0.55, surprised: 0.4}
  tender: {happy: 0.25, calm: 0.7}
  wistful: {happy: 0.15, melancholic: 0.45, calm: 0.3}
  nervous: {afraid: 0.45, surprised: 0.2}
# Each name as a tone of voice, for Breeze's descriptions.
chinese:
  happy: 开心
  angry: 愤怒
  sad: 悲伤
  afraid: 害怕
  disgusted: 厌恶
  melancholic: 忧郁
  surprised: 惊讶
  calm: 平静
  excited: 兴奋
  tender: 温柔
  wistful: 惆怅
  nervous: 紧张
