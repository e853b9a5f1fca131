"""Cantonese words for numbers, units and symbols."""

from pnm_ray.lang.cjk.chinese_grammar import ChineseGrammar
from pnm_ray.text.tables import nouns, pairs


class CantoneseGrammar(ChineseGrammar):
    point = "點"
    dot = "dot"
    minus = "負"
    root = "根號"
    couple = "兩"
    hundred_million = "億"
    hour_form = "counting"
    date_marks = "年月號"
    time_marks = "點分秒"
    operators = pairs("+=加; ×=乘; *=乘; ÷=除; :=比; <=細過; >=大過") | {"=": "等於"}
    symbols = pairs("""&=and; +=加; ×=乘; ÷=除; ±=正負; ≈=約等於; %=percent; @=at; °=度; ℃=度;
 α=alpha; β=beta; γ=gamma; π=pi; vs=對; VS=對""") | {"=": "等於"}
    scales = nouns("萬=萬; 万=萬; 億=億; 亿=億; 千=千; 百=百; 幾=幾; 多=多")
    units = nouns(
        """%=百分之_; ‰=千分之_; °=度; °C|℃=攝氏_度; °F|℉=華氏_度; km|KM=公里; m=米; cm=厘米; mm=毫米; kg|KG|Kg=公斤;
        g=克; km/h=時速_公里; m/s=每秒_米; mph=時速_英里; W=瓦; kW=千瓦; V=伏; mL=毫升; kB|KB=KB; MB=MB; GB=GB; TB=TB;
        dB=分貝; lb|lbs=磅; ft=呎; ㎡=平方米"""
    )
    currencies = nouns(
        """$=蚊; HK$|HKD=港元; US$|USD=美元; €|EUR=歐元; £|GBP=英鎊; RMB|CNY=人民幣; ¥|JPY=日圓; NT$|TWD=新台幣;
        ₩|KRW=韓圜; MOP=澳門元; A$|AUD=澳元; C$|CAD=加元"""
    )
