// Small games in the shape that Tygem, WBaduk and Pandanet write.
#pragma once

#include <string>

namespace kiai::test {

inline std::string gib_file(const std::string& black = "ann (3D)", int handicap = 0) {
  return "\\HS\r\n\\[GAMEDATE=2016- 3-26-17-29-25\\]\r\n\\[GAMEWHITENAME=bo (x) (10K)\\]\r\n"
         "\\[GAMEBLACKNAME=" +
         black +
         "\\]\r\n\\[GAMEINFOMAIN=GBKIND:3,GRLT:1,ZIPSU:35,DUM:0,GONGJE:65\\]\r\n\\HE\r\n\\GS\r\n"
         "2 1 0\r\n5 0 &4\r\nINI 0 1 " +
         std::to_string(handicap) +
         " &4 \r\nSTO 0 2 1 16 2 \r\nSTO 0 3 2 0 18 \r\nSKI 0 4 \r\n\\GE\r\n";
}

inline std::string ngf_file(const std::string& result = "Black wins by 0.5!", int handicap = 0) {
  return "Rated game\r\n19\r\nbo   9DP\r\nann   5K*\r\nwww.example.com\r\n" +
         std::to_string(handicap) + "\r\n0\r\n6\r\n20170316 [09:37]\r\n5\r\n" + result +
         "\r\n3\r\nPMABBRDDR\r\nPMACWBTTB\r\nPMADBAAAA\r\n";
}

inline std::string ugf_file(const std::string& handicap_and_komi = "0,6.50",
                            const std::string& moves = "QQ,B1,1,0\r\nAA,W1,2,9\r\nYA,B1,3,0\r\n") {
  return "[Header]\r\nVer=UGF3,200\r\nLang=SJIS\r\nTitle=2016,Cup,\r\n"
         "Date=2016/03/26,19:00:00,,\r\nRule=JPN\r\nSize=19\r\nHdcp=" +
         handicap_and_komi +
         "\r\nWinner=W,3.50\r\nMoves=0\r\nCoordinateType=IGS\r\nPlayerB=ann,3d,,\r\n"
         "PlayerW=bo,10k,,\r\n[Data]\r\n" +
         moves + "[ReviewNode]\r\nNODE,1,1,17,3\r\n";
}

}  // namespace kiai::test
